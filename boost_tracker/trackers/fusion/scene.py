"""What `fusion` believes of everything but the target's looks: motion, distractors and light."""

import math

from boost_tracker.imaging.frame import Frame
from boost_tracker.trackers.common.context import Context
from boost_tracker.trackers.fusion.camera_motion import CameraFlow, CameraMotion
from boost_tracker.trackers.fusion.distractors import Distractors
from boost_tracker.trackers.fusion.lighting import Lighting
from boost_tracker.trackers.fusion.motion import Motion
from boost_tracker.trackers.fusion.patch import Candidate
from boost_tracker.trackers.fusion.pose import Pose

CIRCUMSTANCES = (
    *("near the prediction", "within reach", "at its usual speed"),
    *("of its usual size", "of its marked aspect", "in view"),
    "off a distractor's track",
)
"""The names of what `Scene.circumstances` returns. Each is higher for the target."""
RESPONSE_SECONDS = 0.7
"""The time constant of the target's usual response."""
KNOWN_DISTRACTOR = 10.0
"""The log odds against a search's candidate that surely continues a distractor's track. A fit
cannot give them: footage has too few twins."""
TIED, RIVALRY = 6.0, 0.75
"""Those against one with a rival as good, and the rival's share from which they grow."""
SOUND_FLOW = 0.5
"""The share of the picture that must agree for the flow to be preferred to tf's rotation."""


class Scene:
    """Carries these from frame to frame, and says how well a candidate fits in with them.

    Attributes:
        camera: How the camera moved from the last frame to this one.
        colour_trust: How far colours can be trusted on this frame, from 0 to 1.
    """

    def __init__(self, frame: Frame, pose: Pose) -> None:
        self.motion, self.distractors = Motion(pose), Distractors()
        self.camera, self.colour_trust = CameraMotion(), 1.0
        self._flow, self._lighting = CameraFlow(frame), Lighting(frame)
        self._aspect, self._side = pose.w / pose.h, pose.side
        self._response, self._learned = 0.5, 0

    def advance(self, frame: Frame, seconds: float, context: Context) -> None:
        """Carry everything on to a new frame."""
        pose = self.motion.pose
        self.camera = self._flow.to(frame)
        if context.camera_motion is not None:
            # The flow also sees zoom and parallax, but fails in a fast turn or on a blank wall.
            turned = CameraMotion.of_homography(context.camera_motion, pose.x, pose.y)
            self.camera = self.camera if self.camera.agreement > SOUND_FLOW else turned
        self.motion.predict(self.camera, seconds, frame.size)
        self.distractors.predict(self.camera, seconds)
        self.colour_trust = self._lighting.trust(frame)

    def likeness(self, candidate: Candidate) -> float:
        """The experts' response to a candidate, as a share of the usual one to the target."""
        return max(candidate.response / self._response, 0.05)

    def circumstances(
        self, candidate: Candidate, followed: bool
    ) -> tuple[tuple[float, ...], float]:
        """The values of CIRCUMSTANCES, and the log likelihood ratio that needs no fitting."""
        pose, motion, box = candidate.pose, self.motion, candidate.pose.box
        likeness = self.likeness(candidate)
        known, rival = self.distractors.compare(pose, likeness)
        circumstances = (
            -math.log(0.1 + motion.distance(pose)),
            -math.log(0.5 + motion.surprise(pose)),
            -motion.slowed(pose) if followed else 0.0,
            -min(abs(math.log(pose.side / side)) for side in (motion.usual_side, self._side)),
            -abs(math.log(pose.w / pose.h / self._aspect)),
            box.clipped(*candidate.patch.frame.size).area / box.area,
            -known,
        )
        tied = min(max((rival - RIVALRY) / (1 - RIVALRY), 0.0), 1.0)
        return circumstances, 0.0 if followed else -KNOWN_DISTRACTOR * known**2 - TIED * tied

    def learn(self, target: Candidate, seconds: float) -> None:
        """The target was surely seen for so long."""
        self._learned += 1
        rate = max(-math.expm1(-seconds / RESPONSE_SECONDS), 1 / self._learned)
        self._response += rate * (max(target.response, 0.05) - self._response)
        self._lighting.learn(seconds)
        self.motion.learn_size(seconds)
