"""Small made-up footage whose truth is known, for the tests of every tracker."""

import cv2
import numpy as np

from boost_tracker.geometry import Box

TARGET_COLOURS = ((0, 20, 170), (90, 230, 255))
BACKGROUND_COLOURS = ((50, 50, 20), (150, 130, 90))
COVER_COLOURS = ((110, 20, 70), (190, 70, 120))


def texture(width, height, colours, seed, grain=8):
    """Smooth blotches about `grain` pixels wide, each channel between the two BGR colours."""
    shape = (height // grain + 2, width // grain + 2, 3)
    coarse = np.random.default_rng(seed).uniform(*colours, shape).astype(np.uint8)
    return cv2.resize(coarse, (width, height), interpolation=cv2.INTER_CUBIC)


def paste(frame, patch, x, y):
    """Draw the part of the patch that falls inside the frame."""
    height, width = patch.shape[:2]
    left, top, w, h = map(int, Box(x, y, width, height).clipped(*frame.shape[1::-1]))
    if w and h:
        frame[top : top + h, left : left + w] = patch[top - y :, left - x :][:h, :w]


class Scene:
    """A warm, blotchy target on a cool, blotchy background."""

    def __init__(self, target=(40, 48), size=(320, 240)):
        self.background = texture(*size, BACKGROUND_COLOURS, seed=1, grain=12)
        self.target = texture(*target, TARGET_COLOURS, seed=2)

    def at(self, x, y, zoom=1.0):
        """The frame with the target's corner at whole pixels x, y, and the target's box."""
        frame = self.background.copy()
        target = cv2.resize(self.target, None, fx=zoom, fy=zoom)
        paste(frame, target, x, y)
        return frame, Box(x, y, *target.shape[1::-1])

    def walk(self, count, start=(100, 80), step=(2, 1)):
        """Frames and boxes of a steady walk."""
        return [
            self.at(round(start[0] + i * step[0]), round(start[1] + i * step[1]))
            for i in range(count)
        ]


def follow(tracker, footage):
    """Mark the first frame's box, and return the result on each later frame."""
    tracker.init(*footage[0])
    return [tracker.update(frame) for frame, _ in footage[1:]]


def overlap(result, truth):
    return 0.0 if result.box is None else result.box.overlap(truth)


def worst_overlap(tracker, footage):
    results = follow(tracker, footage)
    return min(overlap(r, truth) for r, (_, truth) in zip(results, footage[1:], strict=True))
