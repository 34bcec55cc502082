"""The tracker node's own parameters. Importing this needs no ROS."""

from dataclasses import dataclass

from boost_tracker.options import Options, option
from boost_tracker.targets.targets import FORGET_AFTER
from boost_tracker.trackers.registry import DEFAULT_TRACKER, TRACKERS, options_class


@dataclass(frozen=True)
class NodeOptions(Options):
    tracker: str = option(
        DEFAULT_TRACKER, "The method. A live change keeps the targets.", choices=TRACKERS
    )
    image_transport: str = option(
        "raw",
        "raw reads image; compressed reads image/compressed, for a camera behind a slow link.",
        choices=("raw", "compressed"),
    )
    autostart: bool = option(
        True, "Become active at start. Turn it off under a lifecycle manager. Read only at start."
    )
    primary_id: str = option(
        "", "The target that ~/target, its pose and its bearing follow. Empty: the first marked."
    )
    forget_after: float = option(
        FORGET_AFTER,
        "Seconds after which a lost target is dropped. Lower it where look-alikes pass by; "
        "0 means never.",
        0.0,
        86400.0,
    )
    cache_seconds: float = option(
        5.0, "How late a box may come after its frame. Raise it for a slower link.", 0.0, 60.0
    )
    cache_megabytes: int = option(
        256,
        "The most memory that cached frames take. Past it, older frames are thinned out and then "
        "dropped, so raise it for late boxes on a camera above 1080p.",
        1,
        16384,
    )
    stamp_tolerance: float = option(
        0.1,
        "Seconds by which a box's stamp may miss the nearest frame's. Lower it for fast targets.",
        0.0,
        5.0,
    )
    depth_tolerance: float = option(
        0.05,
        "Seconds by which depth may miss the frame's stamp. Raise it for a slow depth camera.",
        0.0,
        5.0,
    )
    rectified: str = option(
        "auto",
        "Whether the image is already free of distortion. auto: if its topic has the word rect.",
        choices=("auto", "raw", "rectified"),
    )
    candidate_classes: str = option(
        "", "The class ids that ~/candidates may have, separated by commas. Empty: any."
    )
    candidate_min_score: float = option(
        0.5, "The least score of a candidate. Raise it if false detections are taken.", 0.0, 1.0
    )
    candidate_choice: str = option(
        "largest",
        "Which candidate is taken. Of one class, the largest is usually the nearest.",
        choices=("largest", "central", "score"),
    )
    cores: int = option(
        0,
        "Cores that share several targets, each with a process of its own. 0 takes up to four, as "
        "the work calls for them. Set 1 to save their memory.",
        0,
        16,
    )


def option_groups() -> dict[str, type[Options]]:
    """Every parameter of the node, by prefix."""
    return {"": NodeOptions, **{name: options_class(name) for name in TRACKERS}}
