"""The tracker node. List the arguments with `ros2 launch -s boost_tracker tracker.launch.py`."""

import posixpath
from pathlib import Path

from launch.actions import DeclareLaunchArgument, OpaqueFunction
from launch.conditions import IfCondition
from launch.substitutions import LaunchConfiguration
from launch_ros.actions import Node

from launch import LaunchDescription

CONFIG = Path(__file__).parents[1] / "config"
ARGUMENTS = {
    "image": ("image", "The camera's topic, without /compressed."),
    "camera_info": ("", "The calibration's topic. Empty: camera_info beside the image."),
    "depth": ("depth", "The topic of depth that is aligned to the image."),
    "candidates": ("~/candidates", "A detector's Detection2DArray topic to take the target from."),
    "click": ("~/click", "The topic of clicks; Foxglove's is /foxglove/cursor/click."),
    "namespace": ("", "The node's namespace."),
    "params_file": (str(CONFIG / "tracker.yaml"), "The parameter file."),
    "tracker": ("", "The method. Empty: as in the parameter file."),
    "image_transport": ("", "raw or compressed. Empty: as in the parameter file."),
    "depth_transport": ("", "raw or compressedDepth. Empty: as in the parameter file."),
    "autostart": ("", "false under a lifecycle manager. Empty: as in the parameter file."),
    "use_sim_time": ("", "true to follow /clock. Empty: as in the parameter file."),
    "large_images": (
        "false",
        "Use config/large_images.xml, whose transports override a localhost-only setting.",
    ),
}


def tracker_node(context):
    given = {name: LaunchConfiguration(name).perform(context) for name in ARGUMENTS}
    parameter_file = Path(given["params_file"]).expanduser()
    # launch_ros would only warn, and start the node with its defaults.
    if not parameter_file.is_file():
        raise FileNotFoundError(f"params_file {parameter_file} is not a file")

    def is_true(name):
        return IfCondition(LaunchConfiguration(name)).evaluate(context)

    overrides = {
        name: given[name]
        for name in ("tracker", "image_transport", "depth_transport")
        if given[name]
    }
    overrides |= {name: is_true(name) for name in ("autostart", "use_sim_time") if given[name]}
    beside_image = posixpath.join(posixpath.dirname(given["image"]), "camera_info")
    profile = {"FASTRTPS_DEFAULT_PROFILES_FILE": str(CONFIG / "large_images.xml")}
    node = Node(
        package="boost_tracker",
        executable="tracker_node",
        # With a name, the arguments win over any section of the parameter file.
        name="boost_tracker",
        namespace=given["namespace"],
        output="screen",
        parameters=[parameter_file, *([overrides] if overrides else [])],
        remappings=[
            ("image", given["image"]),
            ("camera_info", given["camera_info"] or beside_image),
            ("depth", given["depth"]),
            ("~/candidates", given["candidates"]),
            ("~/click", given["click"]),
        ],
        additional_env=profile if is_true("large_images") else None,
    )
    return [node]


def generate_launch_description():
    declared = [
        DeclareLaunchArgument(name, default_value=default, description=description)
        for name, (default, description) in ARGUMENTS.items()
    ]
    return LaunchDescription([*declared, OpaqueFunction(function=tracker_node)])
