"""Telling apart the cameras that publish on one topic."""

import math
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass

from boost_tracker.targets.stream_clock import PAUSE_INTERVALS, PAUSE_SECONDS

MAX_SENDERS = 8


@dataclass(eq=False)
class Sender:
    """A camera, as known from its latest frame.

    Before Lyrical, rclpy does not say which publisher a message is from. From Jazzy on it gives the
    publisher's running count of its messages, which separates even cameras of the same frame_id.

    Attributes:
        layout: The frame's size and encoding, which stand in where there is no count.
        number: The count, if rclpy gives it.
        sent: When the frame was published, in seconds.
        heard: When it arrived, in seconds on a steady clock.
        period: Seconds from one frame to the next; 0 until two have come.
    """

    frame_id: str
    layout: object
    number: int | None
    sent: float
    heard: float
    period: float = 0.0

    def mismatch(self, new: "Sender") -> tuple[float, float]:
        """How unlike this camera's next frame the new one is; infinite if it cannot be that."""
        never = math.inf, math.inf
        if new.frame_id != self.frame_id:
            return never
        if new.number is None or self.number is None:
            return (0.0, 0.0) if new.layout == self.layout else never
        steps = new.number - self.number
        early = self.sent + steps * self.period - new.sent
        lost_some = steps > 1 and early < self.period
        # Where two have the same count, the rate decides. Until it is known, they take turns.
        return (steps, abs(early) if self.period else early) if steps == 1 or lost_some else never

    def go_on_to(self, new: "Sender") -> None:
        steps = max((new.number or 0) - (self.number or 0), 1)
        self.period = (new.sent - self.sent) / steps
        self.layout, self.number, self.sent, self.heard = (
            new.layout,
            new.number,
            new.sent,
            new.heard,
        )


class Senders:
    """Keeps to the first camera for as long as it sends.

    Attributes:
        chosen: That camera; None before the first frame.
    """

    def __init__(self) -> None:
        self.chosen: Sender | None = None
        self._others: deque[Sender] = deque(maxlen=MAX_SENDERS)

    @property
    def blind(self) -> bool:
        """Whether a second camera of the same kind and frame_id would go unnoticed."""
        return self.chosen is not None and self.chosen.number is None and not self._others

    def accepts(self, new: Sender, publishers: Callable[[], int]) -> bool:
        """Whether this frame is the chosen camera's. `publishers` counts those of the topic."""
        chosen = self.chosen = self.chosen or new
        sender = min([chosen, *self._others], key=lambda each: each.mismatch(new))
        if math.isinf(sender.mismatch(new)[0]):
            self._others.append(sender := new)
        else:
            sender.go_on_to(new)
        if sender is not chosen:
            silent = new.heard - chosen.heard > max(PAUSE_SECONDS, PAUSE_INTERVALS * chosen.period)
            # With one publisher, it is the same camera, restarted or set to another size.
            if silent or (new.frame_id == chosen.frame_id and publishers() < 2):
                self.chosen = sender
                self._others.clear()
        return sender is self.chosen
