"""ROS 2 parameter files, read as rcl reads them, so that a file means the same to the node."""

import math
import re
import textwrap
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import yaml

from boost_tracker.limits import MAX_PARAMETER_BYTES
from boost_tracker.options import Value
from boost_tracker.trackers.registry import TRACKERS, options_class

MAX_DEPTH = 32

_SECTION = "ros__parameters"
_TRUE = ("y", "Y", "yes", "Yes", "YES", "true", "True", "TRUE", "on", "On", "ON")
_FALSE = ("n", "N", "no", "No", "NO", "false", "False", "FALSE", "off", "Off", "OFF")


def read_parameters(path: Path | str) -> dict[str, Any]:
    """The tracker node's parameters by dotted name; ValueError names the file and the fault.

    The node may have any name, so its sections are the wildcards and the one that sets trackers.
    """
    sections = read_sections(path)
    try:
        return _for_tracker_node(sections)
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None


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
    options_class(tracker).from_values(given, prefix)
    return given


def misplaced(parameters: Mapping[str, Any], tracker: str) -> list[str]:
    """The parameters that look like this tracker's options but lack its prefix."""
    known = options_class(tracker).specs()
    return [n for n in parameters if not _sets_tracker(n) and n.rpartition(".")[2] in known]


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


def _sets_tracker(name: str) -> bool:
    return name == "tracker" or name.partition(".")[0] in TRACKERS


def _for_tracker_node(sections: dict[str, dict[str, Any]]) -> dict[str, Any]:
    named = [
        node
        for node, values in sections.items()
        if not node.endswith("*")
        and (node.split("/")[-1] == "boost_tracker" or any(map(_sets_tracker, values)))
    ]
    if len(named) > 1:
        raise ValueError(f"configures several tracker nodes ({', '.join(named)}); keep one")
    chosen = [values for node, values in sections.items() if node.endswith("*") or node in named]
    if not chosen:
        raise ValueError(f"has no section for the tracker, only for {', '.join(sections)}")
    return {name: value for values in chosen for name, value in values.items()}
