"""Starting our nodes as processes, wherever the installer put their executables."""

import sys

_MODULES = {
    "follower_node": "follower.main",
    "gimbal_node": "follower.gimbal_node",
    "nav2_relay": "follower.nav2_relay",
    "page_node": "page.node",
    "replay": "tools.replay",
    "simulated_camera": "tools.simulated_camera",
    "tracker_node": "tracker.main",
}


def command_for(program: str, namespace: str, **parameters: object) -> list[str]:
    """The command line that runs a program with this Python. More ROS arguments may follow it."""
    main = f"from boost_tracker.ros.{_MODULES[program]} import main; main()"
    command = [sys.executable, "-c", main, "--ros-args", "-r", f"__ns:={namespace}"]
    for name, value in parameters.items():
        command += ["-p", f"{name}:={value}"]
    return command
