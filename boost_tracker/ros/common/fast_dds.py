"""What differs between the versions of Fast DDS."""

from importlib.metadata import version

_KILTED = 9
"""The major version of rclpy in the first distribution with Fast DDS 3."""

PROFILE_VARIABLE = (
    "FASTDDS_DEFAULT_PROFILES_FILE"
    if int(version("rclpy").partition(".")[0]) >= _KILTED
    else "FASTRTPS_DEFAULT_PROFILES_FILE"
)
"""Names an XML profile. Version 2 ignores the new name, and version 3 warns of the old one."""
