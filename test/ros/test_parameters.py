"""Declared options as ROS parameters."""

from rclpy.parameter import Parameter

from boost_tracker.ros.common.parameters import Parameters
from boost_tracker.targets.options import TargetOptions


def test_a_change_that_fails_the_nodes_own_check_is_refused_and_not_applied(ros):
    def check(groups):
        if groups[""].primary_id == "missing":
            raise ValueError("it is not installed")

    applied = []
    parameters = Parameters(ros.node, {"": TargetOptions}, lambda: applied.append(True), check)
    (result,) = ros.node.set_parameters([Parameter("primary_id", value="missing")])
    assert (result.successful, result.reason) == (False, "it is not installed")
    assert parameters[""] == TargetOptions() and not applied
