"""Moved to ros/common/stamps.py."""

from boost_tracker.ros.common.stamps import seconds_of as seconds_of
