"""The options of a set of targets, which the node and the commands share."""

from dataclasses import dataclass

from boost_tracker.options import Options, option


@dataclass(frozen=True)
class TargetOptions(Options):
    primary_id: str = option(
        "", "The target that ~/target, ~/state and the 3D outputs follow. Empty: the first marked."
    )
    forget_after: float = option(
        30.0,
        "Seconds of frames without a target after which it is dropped. Lower it where distractors "
        "pass by; 0 means never.",
        0.0,
        86400.0,
    )
    target_folder: str = option(
        "",
        "Where ~/save writes targets and ~/recall finds them. Empty: boost_tracker/targets in "
        "ROS_HOME, which is ~/.ros by default.",
    )
    candidate_classes: str = option(
        "", "The class ids that ~/candidates may have, separated by commas. Empty: any."
    )
    candidate_min_score: float = option(
        0.5, "The least score of a candidate. Raise it if false detections are taken.", 0.0, 1.0
    )
    candidate_choice: str = option(
        "largest",
        "Which candidate becomes the target while there is none. Of one class, the largest is "
        "usually the nearest. With none, the detector only helps with targets that you mark.",
        choices=("largest", "central", "score", "none"),
    )
