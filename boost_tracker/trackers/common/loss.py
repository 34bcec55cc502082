"""Deciding that a target is lost, by judging a score against its own history.

A score that is good for one target is poor for another, so no fixed threshold fits all footage.
The functions that declare options are here so that every tracker describes them alike.
"""

from boost_tracker.options import option


def lost_below_option(default: float) -> float:
    return option(
        default,
        "The target is lost when its score falls below this share of its usual score. Raise it to "
        "give up sooner; lower it to hold on through changes of look. 0 never reports loss.",
        0.0,
        1.0,
    )


def found_above_option(default: float) -> float:
    return option(
        default,
        "A lost target is found again at this share of its usual score. Raise it if look-alikes "
        "are picked up; lower it if the target stays lost in plain view.",
        0.0,
        1.0,
    )


def learn_above_option(default: float) -> float:
    return option(
        default,
        "A frame is learned only above this share of the usual score. Raise it if the box sticks "
        "to things that pass in front; lower it for a target that changes fast.",
        0.0,
        1.0,
    )


class LossJudge:
    """Whether a target is visible, with hysteresis. Scores are positive, and higher is better.

    Attributes:
        usual: The running mean of the scores of the frames that were sure.
        ratio: The last score as a share of `usual`, from 0 to 1.
        visible: The last verdict.
        sure: Whether the last frame is safe to learn from.
    """

    def __init__(
        self,
        lost_below: float,
        found_above: float,
        learn_above: float = 0.0,
        *,
        usual: float | None = None,
        rate: float = 0.05,
    ) -> None:
        """Thresholds are shares of the usual score, which moves by `rate` on each sure frame.

        Give the score on the marked frame as `usual`, or a target that is gone on the very next
        frame sets the standard. A `lost_below` of 0 never reports loss.
        """
        self._lost_below = lost_below
        self._found_above = max(found_above, lost_below)
        self._learn_above = learn_above
        self._rate = rate
        self._count = 0 if usual is None else 1
        self.usual = usual or 0.0
        self.ratio = 1.0
        self.visible = self.sure = True

    def judge(self, score: float) -> bool:
        """Take one frame's score, and say whether the target is visible in it."""
        score = max(score, 0.0)
        self.ratio = score / self.usual if score < self.usual else 1.0
        self.visible = self.ratio >= (self._lost_below if self.visible else self._found_above)
        self.sure = self.visible and self.ratio >= self._learn_above
        if self.sure:
            # A plain mean at first: the marked frame, which the model was fitted to, flatters.
            self._count += 1
            self.usual += max(self._rate, 1 / self._count) * (score - self.usual)
        return self.visible
