"""Warnings that would otherwise repeat with every frame."""

import re
import time
from typing import Any

REPEAT_SECONDS = 5.0
CURRENT_SECONDS = 2.0
"""A problem stays in the diagnostics this long after it was last seen."""
MAX_TEXT = 500
"""Texts quote what others sent, which may be of any length."""
MAX_TEXTS = 10
"""Different texts of one subject that are logged before it goes quiet."""


class Problems:
    """Logs each cause once in a while, and remembers the current ones for the diagnostics."""

    def __init__(self, logger: Any) -> None:
        self._logger = logger
        self._seen: dict[str, tuple[float, str]] = {}
        self._logged: dict[str, dict[str, float]] = {}

    def report(self, subject: str, text: str) -> None:
        now, text = time.monotonic(), text[:MAX_TEXT]
        self._seen[subject] = now, text
        logged = self._logged.get(subject, {})
        recent = {cause: when for cause, when in logged.items() if now - when < REPEAT_SECONDS}
        self._logged[subject] = recent
        # A delay or a size that differs from frame to frame is still the same cause.
        cause = re.sub(r"\d+", "", text)
        if cause not in recent and len(recent) < MAX_TEXTS:
            recent[cause] = now
            self._logger.warning(text)

    def current(self, *subjects: str) -> list[str]:
        seen = [self._seen[subject] for subject in subjects if subject in self._seen]
        return [text for when, text in seen if time.monotonic() - when < CURRENT_SECONDS]
