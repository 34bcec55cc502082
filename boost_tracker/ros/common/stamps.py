"""The stamps of messages as numbers."""

from typing import Any


def seconds_of(header: Any) -> float:
    return float(header.stamp.sec + header.stamp.nanosec * 1e-9)


def nanoseconds_of(header: Any) -> int:
    return int(header.stamp.sec * 10**9 + header.stamp.nanosec)
