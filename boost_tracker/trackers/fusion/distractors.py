"""Tracks of the other things that look somewhat like the target, as in KeepTrack (Mayer et al.).

What was somewhere else while the target was in sight is not the target, however alike they look.
"""

import math
from dataclasses import dataclass

from boost_tracker.trackers.fusion.camera_motion import CameraMotion
from boost_tracker.trackers.fusion.pose import Pose

MOST_TRACKS = 12
MEMORY_SECONDS = 5.0
"""The time constant with which a track that is not seen again stops counting."""
GATE = 0.5
"""Sides of the box within which a candidate continues a track that was seen just now."""
ROAMING = 0.4
"""Sides a second by which that grows."""
VELOCITY_SECONDS, COAST_SECONDS = 0.2, 0.5
"""The time constants with which a velocity is learned, and dies away."""
SPRINT = 8.0
"""Sides a second that the target may cover between two sightings."""
SAME_LIKENESS = 0.25
"""The log ratio by which a candidate may look better than a track, and still be that thing."""


@dataclass(eq=False)
class Track:
    """Something that is not taken for the target.

    Attributes:
        likeness: The experts' response to it, as a share of the usual one to the target.
        beside_target: Whether it was ever seen while the target was surely somewhere else.
    """

    centre: complex
    likeness: float
    beside_target: bool = False
    velocity: complex = 0j
    unseen: float = 0.0

    @property
    def freshness(self) -> float:
        return math.exp(-self.unseen / MEMORY_SECONDS)

    def nearness(self, pose: Pose) -> float:
        """How surely a pose is at this track's place, from 0 to 1."""
        gap = abs(complex(pose.x, pose.y) - self.centre) / pose.side
        return math.exp(-0.5 * (gap / (GATE + ROAMING * self.unseen)) ** 2)


class Distractors:
    """A bounded set of tracks, which move with the camera and with their own velocities."""

    def __init__(self) -> None:
        self.tracks: list[Track] = []

    def predict(self, camera: CameraMotion, seconds: float) -> None:
        kept = math.exp(-seconds / COAST_SECONDS)
        for track in self.tracks:
            track.centre = camera.moved(track.centre) + track.velocity * COAST_SECONDS * (1 - kept)
            track.velocity *= kept
            track.unseen += seconds

    def compare(self, pose: Pose, likeness: float) -> tuple[float, float]:
        """How surely a candidate is a known distractor, and its best rival's share of its likeness.

        A rival is something else that has turned up since the target was last surely seen.
        """
        centre, side, known, rival = complex(pose.x, pose.y), pose.side, 0.0, 0.0
        for track in self.tracks:
            gap = abs(centre - track.centre) / side
            if not track.beside_target:
                if gap > 1 + SPRINT * track.unseen:  # Or it may be this very candidate.
                    rival = max(rival, track.likeness / likeness * math.sqrt(track.freshness))
            elif gap < 3 * (GATE + ROAMING * track.unseen):
                better = max(math.log(likeness / track.likeness) / SAME_LIKENESS, 0.0)
                explained = track.nearness(pose) * track.freshness * math.exp(-0.5 * better**2)
                known = max(known, explained)
        return known, rival

    def observe(self, pose: Pose, likeness: float, beside_target: bool) -> None:
        """Note something that is not taken for the target."""
        centre = complex(pose.x, pose.y)
        track = max(self.tracks, key=lambda each: each.nearness(pose), default=None)
        same = track is not None and track.nearness(pose) > 0.5
        if track and same and likeness < 0.7 * track.likeness * track.freshness**4:
            return  # A look at the wrong size says nothing of the thing, nor of its place.
        # Something far better than a known distractor, at its place, may be the target.
        if (
            track is None
            or not same
            or (
                track.beside_target > beside_target
                and likeness > track.likeness * math.exp(2 * SAME_LIKENESS)
            )
        ):
            self.tracks.append(track := Track(centre, likeness))
        elif track.unseen:
            rate = -math.expm1(-track.unseen / VELOCITY_SECONDS)
            track.velocity += rate * (centre - track.centre) / track.unseen
        track.centre, track.unseen = centre, 0.0
        if beside_target or not track.beside_target:
            track.likeness, track.beside_target = likeness, beside_target
        if len(self.tracks) > MOST_TRACKS:
            self.tracks.remove(min(self.tracks, key=lambda each: each.freshness * each.likeness))

    def claim(self, target: Pose) -> None:
        """The target was found here, so a track of it from during the loss is no distractor."""
        self.tracks = [t for t in self.tracks if t.beside_target or t.nearness(target) < 0.1]

    def stalest(self, least_likeness: float) -> Track | None:
        """The track of at least this likeness that has waited longest to be seen again."""
        tracks = (t for t in self.tracks if t.likeness > least_likeness and t.freshness > 0.5)
        return max(tracks, key=lambda each: each.unseen, default=None)
