"""ROS 2 parameter files, read as rcl reads them, so that a file means the same to the node."""

import math
import re
import textwrap
import warnings
from collections.abc import Container, Iterator, Mapping
from pathlib import Path
from typing import Any

import yaml

from boost_tracker.limits import MAX_PARAMETER_BYTES
from boost_tracker.node_options import option_groups
from boost_tracker.options import Options, OptionWarning, Spec, Value, retired_warning
from boost_tracker.trackers.registry import options_class

MAX_DEPTH = 32
NODE_NAME = "/boost_tracker"

_RCLPY_PARAMETERS = ("use_sim_time", "start_type_description_service", "qos_overrides")
_SECTION = "ros__parameters"
_TRUE = ("y", "Y", "yes", "Yes", "YES", "true", "True", "TRUE", "on", "On", "ON")
_FALSE = ("n", "N", "no", "No", "NO", "false", "False", "FALSE", "off", "Off", "OFF")


def read_parameters(path: Path | str) -> dict[str, Any]:
    """The tracker node's parameters by dotted name; ValueError names the file and the fault.

    Retired and unknown names give the warnings that the node gives, as `OptionWarning`.
    """
    sections, groups = read_sections(path), option_groups()
    try:
        given, passed_over = _for_tracker_node(sections)
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None
    parameters, problems = current_parameters(given, groups)
    if passed_over:
        problems.append(f"Not read, since they are not for {NODE_NAME}: {', '.join(passed_over)}")
    for problem in problems:
        warnings.warn(f"{path}: {problem}", OptionWarning, stacklevel=2)
    return parameters


def current_parameters(
    given: Mapping[str, Any], groups: Mapping[str, type[Options]]
) -> tuple[dict[str, Any], list[str]]:
    """The parameters as the options take them, and a warning each for retired and unknown names.

    The group "" has plain names, any other `<group>.<option>`. A file under `/**` may be meant for
    other nodes too, so a name outside the groups is no error, and is kept.
    """
    by_group: dict[str, dict[str, Any]] = {group: {} for group in groups}
    for name, value in given.items():
        group, option = split_name(name, groups)
        by_group[group][option] = value
    notes: dict[str, str] = {}
    parameters, unknown = {}, []
    for group, kind in groups.items():
        prefix, specs = f"{group}." if group else "", kind.specs()
        values, retired = kind.upgraded(by_group[group], prefix)
        notes |= retired
        for option, value in values.items():
            parameters[prefix + option] = _as_meant(value, specs.get(option))
            if not (group or option in specs or option.partition(".")[0] in _RCLPY_PARAMETERS):
                unknown.append(option)
    problems = [retired_warning(notes)] if notes else []
    if unknown:
        problems.append(f"Unknown parameters, ignored: {', '.join(unknown)}")
    return parameters, problems


def split_name(name: str, groups: Container[str]) -> tuple[str, str]:
    """A parameter's group and option. The group is "" unless the name starts with one of these."""
    group, dot, option = name.partition(".")
    return (group, option) if dot and group and group in groups else ("", name)


def read_sections(path: Path | str) -> dict[str, dict[str, Any]]:
    """Each node's parameters by dotted name; ValueError names the file and the fault."""
    try:
        with Path(path).open("rb") as file:
            return _sections(file.read(MAX_PARAMETER_BYTES + 1))
    except (yaml.YAMLError, ValueError) as error:
        raise ValueError(f"{path}: {' '.join(str(error).split())}") from None


def tracker_options(parameters: Mapping[str, Any], tracker: str) -> dict[str, Any]:
    """The checked options that `parameters` give one tracker, as `create_tracker` takes them."""
    prefix = f"{tracker}."
    given = {k.removeprefix(prefix): v for k, v in parameters.items() if k.startswith(prefix)}
    kind = options_class(tracker)
    kind.from_values(given, prefix)
    return kind.upgraded(given)[0]


def format_parameters(
    values: Mapping[str, Value], comments: Mapping[str, str] | None = None, header: str = ""
) -> str:
    """A parameter file for any namespace. Dotted names nest, each under its comment."""
    lines = [*map(_comment, header.splitlines()), "/**:", f"  {_SECTION}:"]
    groups: dict[str, list[str]] = {"": []}
    for name, value in values.items():
        group, _, leaf = name.rpartition(".")
        comment = textwrap.wrap((comments or {}).get(name, ""), 90)
        entry = [*map(_comment, comment), f"{_spelt(leaf)}: {_spelt(value, quoted=True)}"]
        indented = [" " * (6 if group else 4) + line for line in entry]
        groups.setdefault(group, ["", f"    {_spelt(group)}:"]).extend(indented)
    return "\n".join(lines + [line for group in groups.values() for line in group]) + "\n"


def _comment(line: str) -> str:
    return ("# " + "".join(c if c.isprintable() else "?" for c in line)).rstrip()


def _spelt(value: Any, quoted: bool = False) -> str:
    """YAML on one line. Text values are quoted, or rcl would take `1e3` for a number."""
    if isinstance(value, list):
        return f"[{', '.join(_spelt(item, quoted) for item in value)}]"
    style = '"' if quoted and isinstance(value, str) else None
    return yaml.safe_dump(value, default_style=style, width=math.inf).removesuffix("...\n").strip()


def parse_value(text: str) -> Value:
    """An unquoted scalar. Unlike PyYAML, rcl takes `1e-3` for a number and `010` for eight."""
    if text in _TRUE + _FALSE:
        return text in _TRUE
    if re.fullmatch(r"[-+]?0[0-7]+", text):
        return int(text, 8)
    if re.fullmatch(r"[-+]?([1-9][0-9]{0,18}|0|0[xX][0-9a-fA-F]{1,16})", text):
        return int(text, 0)
    if re.fullmatch(r"[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]+)?", text):
        return float(text)
    if re.fullmatch(r"[-+]?\.?(inf|nan)", text.lower()):
        return float(text.replace(".", ""))
    return text


def _sections(data: bytes) -> dict[str, dict[str, Any]]:
    """Each node's parameters, in the order of the file."""
    if len(data) > MAX_PARAMETER_BYTES:
        raise ValueError(f"larger than the limit of {MAX_PARAMETER_BYTES} bytes")
    depth = 0
    for event in yaml.parse(data, yaml.BaseLoader):
        depth += isinstance(event, yaml.CollectionStartEvent)
        depth -= isinstance(event, yaml.CollectionEndEvent)
        if depth > MAX_DEPTH:
            raise ValueError(f"nested deeper than the limit of {MAX_DEPTH} levels")
        if isinstance(event, yaml.AliasEvent):
            raise ValueError(f"ROS 2 does not support the alias *{event.anchor}")
    sections: dict[str, dict[str, Any]] = {}
    for document in yaml.compose_all(data, yaml.BaseLoader):
        for keys, value in _leaves(document, ()):
            if not keys and value == "":  # An empty document, as after a closing `---`.
                continue
            if _SECTION not in keys[1:]:
                raise ValueError(
                    f"{'.'.join(keys) or 'the text'} is not under a node's name and {_SECTION}; "
                    f"start the file with '/**:' and, indented below it, '{_SECTION}:'"
                )
            split = keys.index(_SECTION, 1)
            sections.setdefault("/".join(keys[:split]), {})[".".join(keys[split + 1 :])] = value
    if not sections:
        raise ValueError("holds no parameters")
    return sections


def _leaves(node: yaml.Node, keys: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], Any]]:
    if isinstance(node, yaml.MappingNode):
        for key, child in node.value:
            if not isinstance(key, yaml.ScalarNode) or "" in key.value.split("."):
                raise ValueError(f"line {key.start_mark.line + 1}: a name is missing or malformed")
            yield from _leaves(child, (*keys, key.value))
    elif isinstance(node, yaml.ScalarNode):
        yield keys, node.value if node.style else parse_value(node.value)
    else:
        yield keys, [value for item in node.value for _, value in _leaves(item, ())]


def _as_meant(value: Any, spec: Spec | None) -> Any:
    """Ids and classes are text, but YAML reads `7` as a number and `[cat, dog]` as a list."""
    if spec is None or not isinstance(spec.default, str) or spec.choices or value is None:
        return value
    if isinstance(value, bool | float | str):
        return value
    return str(value) if isinstance(value, int) else ",".join(map(str, value))


def _addresses(section: str, node: str) -> bool:
    """Whether rclpy gives the node this section: `*` is one part of a name, `**` any number."""
    # A run of `**` means the same as one, and would make the match take exponential time.
    parts = re.sub(r"(/\*\*)+", "/**", "/" + section.removeprefix("/")).split("/")[1:]
    wildcards = {"*": r"/\w+", "**": r"(/\w+)*"}
    pattern = "".join(wildcards.get(part, "/" + re.escape(part)) for part in parts)
    return re.fullmatch(pattern, node) is not None


def _for_tracker_node(sections: dict[str, dict[str, Any]]) -> tuple[dict[str, Any], list[str]]:
    """What rclpy gives `/boost_tracker`, and the other sections that set more of its parameters.

    A file with no section for it was written for another name or namespace. Then the one section
    that holds the node's parameters is taken.
    """
    groups = option_groups()
    ours = {*groups[""].specs(), *groups[""].retired, *groups}

    def setting_more_than(given: Container[str]) -> list[str]:
        return [
            section
            for section, values in sections.items()
            if any(name.partition(".")[0] in ours and name not in given for name in values)
        ]

    if not (chosen := [section for section in sections if _addresses(section, NODE_NAME)]):
        chosen = setting_more_than(())
        if len(chosen) > 1:
            raise ValueError(f"configures several tracker nodes ({', '.join(chosen)}); keep one")
        if not chosen:
            raise ValueError(f"has no section for the tracker, only for {', '.join(sections)}")
    given = {name: value for section in chosen for name, value in sections[section].items()}
    return given, setting_more_than(given)
