"""Reads a serialized TFMessage in place, so that the transforms nobody asks for cost nothing."""

import struct
from typing import NamedTuple

HEADER = 4
"""Bytes before the payload. CDR aligns fields from the payload's start."""


class Slot(NamedTuple):
    """Where one transform's numbers are in a message."""

    parent: str
    child: str
    stamp_at: int
    pose_at: int


class TfLayout:
    """The form of the messages that name the same frames in the same order, as a publisher's do.

    Attributes:
        slots: One for each transform.
    """

    def __init__(self, data: bytes) -> None:
        """Learn it from one message in CDR; ValueError if that is damaged."""
        order = "<" if data[1:2] == b"\x01" else ">"
        count, self._stamp, self._pose = (struct.Struct(order + form) for form in ("I", "iI", "7d"))
        self.slots: list[Slot] = []
        # Unpacks the names and skips the rest, padding too, whose bytes are arbitrary.
        form, read = f"{HEADER + count.size}s", HEADER + count.size
        at = read
        try:
            for _ in range(count.unpack_from(data, HEADER)[0]):
                stamp_at, at, names = at, at + self._stamp.size, []
                for alignment in 4, 8:
                    end = at + count.size + count.unpack_from(data, at)[0]
                    names.append(data[at + count.size : end - 1].decode(errors="replace"))
                    form, read = f"{form}{at - read}x{end - at}s", end
                    at = end + (HEADER - end) % alignment
                self._pose.unpack_from(data, at)
                self.slots.append(Slot(names[0], names[1], stamp_at, at))
                at += self._pose.size
        except struct.error:
            raise ValueError(f"a tf message of {len(data)} bytes is cut short") from None
        self._names = struct.Struct(form).unpack_from
        self._expected = self._names(data)

    def fits(self, data: bytes) -> bool:
        """Whether a message of the same length has this layout."""
        return self._names(data) == self._expected

    def read(self, data: bytes, slot: Slot) -> tuple[float, tuple[float, ...]]:
        """A transform's stamp in seconds, and its translation and quaternion."""
        seconds, nanoseconds = self._stamp.unpack_from(data, slot.stamp_at)
        return seconds + nanoseconds * 1e-9, self._pose.unpack_from(data, slot.pose_at)
