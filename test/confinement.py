"""Keeps the ROS traffic of tests and benchmarks away from any robot on the network."""

import os


def confine_ros():
    """Applies to this process, if it has not yet started ROS, and to those that it starts."""
    for name in ("ROS_DISCOVERY_SERVER", "ROS_STATIC_PEERS", "CYCLONEDDS_URI"):
        os.environ.pop(name, None)
    for name in ("FASTRTPS_DEFAULT_PROFILES_FILE", "FASTDDS_DEFAULT_PROFILES_FILE"):
        os.environ.pop(name, None)
    # Workers of pytest-xdist (gw0, gw1, ...) count on from their parent, so that none shares one.
    worker = os.environ.get("PYTEST_XDIST_WORKER")
    number = os.getppid() + int(worker[2:]) if worker else os.getpid()
    os.environ["ROS_DOMAIN_ID"] = str(20 + number % 80)
    os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
    if os.environ.get("ROS_DISTRO") == "humble":
        os.environ["ROS_LOCALHOST_ONLY"] = "1"
