"""ROS parameters from declared options: checked first, applied afterwards."""

import dataclasses
import sys
from collections.abc import Callable, Mapping
from itertools import pairwise
from typing import Any

from rcl_interfaces.msg import (
    FloatingPointRange,
    IntegerRange,
    ParameterDescriptor,
    SetParametersResult,
)
from rclpy.node import Node
from rclpy.parameter import Parameter

from boost_tracker.options import Options, Spec
from boost_tracker.parameter_files import current_parameters, read_sections, split_name


def given_parameters(node: Node) -> dict[str, Any]:
    """What the command line and the parameter files gave, declared or not."""
    # rclpy has no public way to list these without declaring them all.
    return {name: parameter.value for name, parameter in node._parameter_overrides.items()}


class Parameters:
    """Declares groups of options. The group "" has plain names, any other `<group>.<option>`.

    A bad starting value raises ValueError. A bad live change is refused, and nothing changes.
    """

    def __init__(
        self,
        node: Node,
        groups: Mapping[str, type[Options]],
        on_change: Callable[[], None] = lambda: None,
        check: Callable[[Mapping[str, Any]], None] = lambda groups: None,
    ) -> None:
        """`check` raises ValueError for groups of options that cannot be used together."""
        self._check = check
        self._node, self._kinds, self._on_change = node, groups, on_change
        self._groups = {group: kind() for group, kind in groups.items()}
        self._groups, self._problems = self._changed_by(given_parameters(node))
        for group, options in self._groups.items():
            for option, spec in options.specs().items():
                name = f"{group}.{option}" if group else option
                node.declare_parameter(
                    name, getattr(options, option), _descriptor(spec), ignore_override=True
                )
        for flag, path in pairwise(sys.argv):
            if flag == "--params-file":
                self._refuse_if_misaddressed(path)
        node.add_on_set_parameters_callback(self._set)

    def __getitem__(self, group: str) -> Any:
        """The group's current options."""
        return self._groups[group]

    def warn_of_unknown(self) -> None:
        """Log the retired and the unknown names among the starting values, in a warning each."""
        for problem in self._problems:
            self._node.get_logger().warning(problem)

    def _refuse_if_misaddressed(self, path: str) -> None:
        """ROS 2 silently skips a section under a wrong name, and a robot then runs on defaults."""
        try:
            sections = read_sections(path)
        except (OSError, ValueError):  # rcl has read it already, and takes more than we do.
            return
        given = given_parameters(self._node).keys()
        named = {name: values.keys() - {"use_sim_time"} for name, values in sections.items()}
        ours = self._node.has_parameter
        if any(names <= given and any(map(ours, names)) for names in named.values()):
            return
        for section, names in named.items():
            if names and all(map(ours, names)):
                raise ValueError(
                    f"{path} has this node's parameters under {section!r}, but the node is "
                    f"{self._node.get_fully_qualified_name()}; write '/**:' there"
                )

    def _changed_by(self, values: Mapping[str, Any]) -> tuple[dict[str, Options], list[str]]:
        """The groups with these values, and the warnings about their names."""
        values, problems = current_parameters(values, self._kinds)
        wanted = {group: dataclasses.asdict(options) for group, options in self._groups.items()}
        for name, value in values.items():
            group, option = split_name(name, wanted)
            if group or option in wanted[group]:
                wanted[group][option] = value
        groups = {
            group: kind.from_values(wanted[group], f"{group}." if group else "")
            for group, kind in self._kinds.items()
        }
        self._check(groups)
        return groups, problems

    def _set(self, parameters: list[Parameter]) -> SetParametersResult:
        try:
            changed, _ = self._changed_by({each.name: each.value for each in parameters})
        except ValueError as error:
            return SetParametersResult(successful=False, reason=str(error))
        if changed != self._groups:
            self._groups = changed
            self._on_change()
        return SetParametersResult(successful=True)


def _descriptor(spec: Spec) -> ParameterDescriptor:
    # A static type would refuse `1` for a float.
    descriptor = ParameterDescriptor(
        description=spec.help, additional_constraints=spec.allowed, dynamic_typing=True
    )
    if spec.low is not None and spec.high is not None:
        if isinstance(spec.default, float):
            limits = FloatingPointRange(from_value=float(spec.low), to_value=float(spec.high))
            descriptor.floating_point_range = [limits]
        else:
            limits = IntegerRange(from_value=int(spec.low), to_value=int(spec.high))
            descriptor.integer_range = [limits]
    return descriptor
