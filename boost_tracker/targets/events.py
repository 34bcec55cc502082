"""What a supervisor is told of the targets."""

from typing import Literal, NamedTuple

Kind = Literal["marked", "refused", "occluded", "lost", "found", "dropped", "saved", "recalled"]


class Event(NamedTuple):
    """Something that happened to the target with this id. The reason may be empty."""

    id: str
    kind: Kind
    reason: str = ""

    def __str__(self) -> str:
        what = f"{self.kind.capitalize()} target {self.id!r}"
        return f"{what}: {self.reason}" if self.reason else what
