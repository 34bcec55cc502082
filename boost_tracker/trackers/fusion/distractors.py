"""Tracks of the things that were seen beside the target, as in KeepTrack (Mayer et al.).

What was somewhere else while the target was in sight is not the target, however alike they look.
"""

import math
from dataclasses import dataclass

from boost_tracker.trackers.fusion.camera_motion import CameraMotion
from boost_tracker.trackers.fusion.pose import Pose

MOST_TRACKS = 12
MEMORY_SECONDS = 3.0
"""The time constant with which a track that is not seen again stops counting."""
GATE = 0.4
"""Sides of the box within which a candidate continues a track that was seen just now."""
ROAMING = 0.5
"""Sides a second by which that grows."""
VELOCITY_SECONDS, COAST_SECONDS = 0.2, 0.5
"""The time constants with which a velocity is learned, and dies away."""


@dataclass
class Track:
    """`likeness` is the filters' response to it, as a share of theirs to the target."""

    centre: complex
    likeness: float
    velocity: complex = 0j
    unseen: float = 0.0
    certainty: float = 0.0


class Distractors:
    """A bounded set of tracks, which move with the camera and with their own velocities."""

    def __init__(self) -> None:
        self.tracks: list[Track] = []

    def predict(self, camera: CameraMotion, seconds: float) -> None:
        kept, remembered = math.exp(-seconds / COAST_SECONDS), math.exp(-seconds / MEMORY_SECONDS)
        for track in self.tracks:
            track.centre = camera.moved(track.centre) + track.velocity * COAST_SECONDS * (1 - kept)
            track.velocity *= kept
            track.unseen += seconds
            track.certainty *= remembered

    def nearest(self, pose: Pose) -> tuple[Track | None, float]:
        """The track that a pose would continue, and how surely, from 0 to 1."""
        centre, side, best, nearness = complex(pose.x, pose.y), pose.side, None, 0.0
        for track in self.tracks:
            gap = abs(centre - track.centre) / (side * (GATE + ROAMING * track.unseen))
            if gap < 3 and (value := math.exp(-0.5 * gap * gap)) > nearness:
                best, nearness = track, value
        return best, nearness

    def observe(self, pose: Pose, likeness: float, beside_target: bool) -> None:
        """Note something that is not taken for the target. Only one beside it starts a track."""
        centre, (track, nearness) = complex(pose.x, pose.y), self.nearest(pose)
        if track is None or nearness < 0.5:
            if not beside_target:
                return
            if len(self.tracks) == MOST_TRACKS:
                self.tracks.remove(
                    min(self.tracks, key=lambda each: each.certainty * each.likeness)
                )
            self.tracks.append(track := Track(centre, likeness))
        elif track.unseen:
            rate = -math.expm1(-track.unseen / VELOCITY_SECONDS)
            track.velocity += rate * (centre - track.centre) / track.unseen
            track.certainty = min(
                track.certainty * math.exp(min(track.unseen / MEMORY_SECONDS, 3)), 1.0
            )
        track.centre, track.unseen = centre, 0.0
        if beside_target:
            track.likeness = likeness
            track.certainty += (1 - track.certainty) / 2
