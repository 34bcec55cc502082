"""Exact stamps. As a float of seconds, today's are rounded to 240 ns."""

from typing import Any


def nanoseconds_of(header: Any) -> int:
    return int(header.stamp.sec * 10**9 + header.stamp.nanosec)
