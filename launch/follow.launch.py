"""The tracker and the follower. Every argument of tracker.launch.py is taken here too."""

import posixpath
from pathlib import Path

from launch.actions import DeclareLaunchArgument, IncludeLaunchDescription, OpaqueFunction
from launch.conditions import IfCondition
from launch.launch_description_sources import PythonLaunchDescriptionSource
from launch.substitutions import LaunchConfiguration
from launch_ros.actions import Node

from launch import LaunchDescription

HERE = Path(__file__).parent
ARGUMENTS = {
    "cmd_vel": ("cmd_vel", "The topic that drives the base, or an input of twist_mux."),
    "scan": ("scan", "A laser's topic, if there is one. Depth shows obstacles too."),
    "stamped": ("", "true for TwistStamped, false for the base's type. Empty: as in the file."),
    "follower_params_file": (
        str(HERE.parent / "config" / "follower.yaml"),
        "The follower's parameter file.",
    ),
}


def follower_node(context):
    def given(name):
        return LaunchConfiguration(name).perform(context)

    parameter_file = Path(given("follower_params_file")).expanduser()
    # launch_ros would only warn, and the robot would drive with the default limits.
    if not parameter_file.is_file():
        raise FileNotFoundError(f"follower_params_file {parameter_file} is not a file")
    overrides = [
        {name: IfCondition(LaunchConfiguration(name)).evaluate(context)}
        for name in ("stamped", "use_sim_time")
        if given(name)
    ]
    if given("depth_transport"):
        overrides.append({"depth_transport": given("depth_transport")})
    beside_image = posixpath.join(posixpath.dirname(given("image")), "camera_info")
    node = Node(
        package="boost_tracker",
        executable="follower_node",
        # With a name, the arguments win over any section of the parameter file.
        name="follower",
        namespace=given("namespace"),
        output="screen",
        parameters=[parameter_file, *overrides],
        remappings=[
            *((name, given(name)) for name in ("cmd_vel", "depth", "scan")),
            ("camera_info", given("camera_info") or beside_image),
        ],
    )
    return [node]


def generate_launch_description():
    declared = [
        DeclareLaunchArgument(name, default_value=default, description=description)
        for name, (default, description) in ARGUMENTS.items()
    ]
    tracker = PythonLaunchDescriptionSource(str(HERE / "tracker.launch.py"))
    return LaunchDescription(
        [*declared, IncludeLaunchDescription(tracker), OpaqueFunction(function=follower_node)]
    )
