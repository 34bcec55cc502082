"""The tracker node and its page. `ros2 launch -s` lists the arguments."""

import posixpath
from pathlib import Path

from launch.actions import DeclareLaunchArgument, OpaqueFunction
from launch.conditions import IfCondition
from launch.substitutions import LaunchConfiguration
from launch_ros.actions import Node

from boost_tracker.ros.common.fast_dds import PROFILE_VARIABLE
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
    "stamp_on_arrival": ("", "true for a driver with wrong stamps. Empty: as in the file."),
    "autostart": ("", "false under a lifecycle manager. Empty: as in the parameter file."),
    "use_sim_time": ("", "true to follow /clock. Empty: as in the parameter file."),
    "page": ("false", "Serve the live page, and print its address."),
    "page_port": ("", "The page's port; 0 takes a free one. Empty: as in the parameter file."),
    "large_images": (
        "false",
        "Use config/large_images.xml, whose transports override a localhost-only setting.",
    ),
}


def nodes(context):
    given = {name: LaunchConfiguration(name).perform(context) for name in ARGUMENTS}
    parameter_file = Path(given["params_file"]).expanduser()
    # launch_ros would only warn, and start the node with its defaults.
    if not parameter_file.is_file():
        raise FileNotFoundError(f"params_file {parameter_file} is not a file")

    def is_true(name):
        return IfCondition(LaunchConfiguration(name)).evaluate(context)

    texts = "tracker", "image_transport", "depth_transport"
    overrides = {name: given[name] for name in texts if given[name]}
    switches = "stamp_on_arrival", "autostart", "use_sim_time"
    overrides |= {name: is_true(name) for name in switches if given[name]}
    beside_image = posixpath.join(posixpath.dirname(given["image"]), "camera_info")
    profile = {PROFILE_VARIABLE: str(CONFIG / "large_images.xml")}
    shared = {
        "package": "boost_tracker",
        "namespace": given["namespace"],
        "output": "screen",
        "additional_env": profile if is_true("large_images") else None,
    }
    tracker = Node(
        executable="tracker_node",
        # With a name, the arguments win over any section of the parameter file.
        name="boost_tracker",
        parameters=[parameter_file, *([overrides] if overrides else [])],
        remappings=[
            ("image", given["image"]),
            ("camera_info", given["camera_info"] or beside_image),
            ("depth", given["depth"]),
            ("~/candidates", given["candidates"]),
            ("~/click", given["click"]),
        ],
        **shared,
    )
    if not is_true("page"):
        return [tracker]
    for_page = [{"use_sim_time": is_true("use_sim_time")}] if given["use_sim_time"] else []
    for_page += [{"port": int(given["page_port"])}] if given["page_port"] else []
    page = Node(
        executable="page_node",
        name="page",
        parameters=[parameter_file, *for_page],
        remappings=[("image", given["image"])],
        **shared,
    )
    return [tracker, page]


def generate_launch_description():
    declared = [
        DeclareLaunchArgument(name, default_value=default, description=description)
        for name, (default, description) in ARGUMENTS.items()
    ]
    return LaunchDescription([*declared, OpaqueFunction(function=nodes)])
