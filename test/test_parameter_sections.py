"""`--config` takes from a file what the real rclpy gives the node `/boost_tracker`."""

import itertools

import pytest
import rclpy

from boost_tracker.parameter_files import read_parameters
from boost_tracker.ros.common.parameters import given_parameters

OURS = ["/**", "/**/boost_tracker", "/boost_tracker", "boost_tracker", "/*", "**", "/*/**/**"]
OTHERS = ["/robot2/**", "/*/boost_tracker", "/robot2/boost_tracker", "/**/follower"]


@pytest.mark.filterwarnings("ignore::boost_tracker.options.OptionWarning")
def test_the_same_sections_count_in_the_same_order(ros, tmp_path):
    files = [[first, second] for first, second in itertools.product(OURS[:3], OURS + OTHERS)]
    files += [["/**", "/boost_tracker", "/**"], ["/robot2/**", "boost_tracker", "/**"]]
    for sections in files:
        (path := tmp_path / "p.yaml").write_text(
            "".join(
                f"'{name}': {{ros__parameters: {{forget_after: {n}, only_{n}: 1}}}}\n"
                for n, name in enumerate(sections)
            )
        )
        node = rclpy.create_node(
            "boost_tracker",
            context=ros.node.context,
            cli_args=["--ros-args", "--params-file", str(path)],
            enable_rosout=False,
            start_parameter_services=False,
        )
        expected = given_parameters(node)
        node.destroy_node()
        assert read_parameters(path) == expected, sections
