"""A bag through the live node, on simulated time. It ends by itself, and needs no `ros2 bag`."""

import sys
from pathlib import Path

from launch.actions import (
    DeclareLaunchArgument,
    GroupAction,
    IncludeLaunchDescription,
    OpaqueFunction,
    RegisterEventHandler,
    Shutdown,
)
from launch.event_handlers import OnProcessExit
from launch.launch_description_sources import PythonLaunchDescriptionSource
from launch.substitutions import LaunchConfiguration
from launch_ros.actions import Node, SetRemap
from launch_ros.parameter_descriptions import ParameterValue

from boost_tracker.sources.bags.camera import BagCamera
from boost_tracker.sources.sequences import open_bag
from launch import LaunchDescription

HERE = Path(__file__).parent
PLAYER_ARGUMENTS = {
    "bag": (None, "The recording: a ROS 2 bag, an MCAP file or a ROS 1 bag."),
    "roi": (None, "The target on the first frame played, as X,Y,W,H in pixels."),
    "output": ("replay_results", "The new bag of results."),
    "topic": ("", "The bag's image topic. Empty: the only one."),
    "camera_info": ("", "The bag's calibration topic, or none. Empty: the image's."),
    "depth": ("", "The bag's aligned depth topic, or none. Empty: the image's."),
    "start": ("0", "The first frame to play, from 0."),
    "speed": ("1.0", "Times real time. 0 waits for each frame's answer, so that none is dropped."),
}
ARGUMENTS = PLAYER_ARGUMENTS | {
    "namespace": ("replay", "Keeps the results away from a running robot's follower."),
    "params_file": (str(HERE.parent / "config" / "tracker.yaml"), "The node's parameter file."),
    "tracker": ("", "The method. Empty: as in the parameter file."),
}


def nodes(context):
    given = {name: LaunchConfiguration(name).perform(context) for name in ARGUMENTS}
    for name in ("bag", "output"):
        given[name] = str(Path(given[name]).expanduser())
    camera = BagCamera(open_bag(Path(given["bag"])), given["topic"] or None, "topic:=")
    # Unwrapped, a text would be read as YAML.
    parameters = {name: ParameterValue(given[name], value_type=str) for name in PLAYER_ARGUMENTS}
    parameters |= {"start": int(given["start"]), "speed": float(given["speed"])}
    player = Node(
        executable=sys.executable,
        arguments=["-m", "boost_tracker.ros.tools.replay"],
        exec_name="replay",
        namespace=given["namespace"],
        output="screen",
        parameters=[parameters],
    )
    tracker = IncludeLaunchDescription(
        PythonLaunchDescriptionSource(str(HERE / "tracker.launch.py")),
        launch_arguments={
            "image": "image",
            "camera_info": "camera_info",
            "depth": "depth",
            "image_transport": camera.transport or "raw",
            "depth_transport": "raw",
            "autostart": "true",
            "use_sim_time": "true",
        }.items(),
    )
    # On /tf itself, the bag's old transforms would reach a robot that is running.
    private_tf = [SetRemap(f"/{name}", name) for name in ("tf", "tf_static")]
    return [GroupAction([*private_tf, player, tracker])]


def on_exit(event, context):
    """Either node's end is the end of the replay, and its failure is the launch's."""
    if context.is_shutdown:
        return None
    if event.returncode:
        raise RuntimeError(f"{event.process_name} failed; its message is above")
    return Shutdown(reason="the bag has been played")


def generate_launch_description():
    declared = [
        DeclareLaunchArgument(name, default_value=default, description=description)
        for name, (default, description) in ARGUMENTS.items()
    ]
    ending = RegisterEventHandler(OnProcessExit(on_exit=on_exit))
    return LaunchDescription([*declared, ending, OpaqueFunction(function=nodes)])
