"""Declaring and checking options.

An option is declared once, as a field of an `Options` dataclass. ROS parameters, validation,
`config/tracker.yaml`, the options page and the tuning space all come from `specs()`.
"""

import dataclasses
import numbers
import warnings
from collections.abc import Mapping
from typing import Any, ClassVar, TypeVar

Value = bool | int | float | str
V = TypeVar("V", bool, int, float, str)
OptionsT = TypeVar("OptionsT", bound="Options")

_KINDS = {bool: "true or false", int: "a whole number", float: "a number", str: "text"}


class OptionWarning(UserWarning):
    """An option was given that has no effect: it is retired, or unknown."""


@dataclasses.dataclass(frozen=True)
class Spec:
    """What is known of one option. Its type is that of its default."""

    default: Value
    help: str
    low: float | None = None
    high: float | None = None
    choices: tuple[str, ...] = ()
    tune: bool = True
    live: bool = False

    @property
    def allowed(self) -> str:
        """The valid values, in words."""
        if self.choices:
            return "one of " + ", ".join(self.choices)
        kind = _KINDS[type(self.default)]
        return kind if self.low is None else f"{kind} from {self.low} to {self.high}"

    def checked(self, name: str, value: object) -> Value:
        """The value in the option's own type; ValueError if it is not allowed."""
        kind = type(self.default)
        wanted = {int: numbers.Integral, float: numbers.Real}.get(kind, kind)
        given: Any = value
        if (
            not isinstance(value, wanted)
            or isinstance(value, bool) != (kind is bool)
            or (self.choices and value not in self.choices)
            or (self.low is not None and not self.low <= given <= self.high)
        ):
            raise ValueError(f"{name} must be {self.allowed}, not {value!r}")
        return kind(given)


def option(
    default: V,
    help: str,
    low: float | None = None,
    high: float | None = None,
    *,
    choices: tuple[str, ...] = (),
    tune: bool = True,
    live: bool = False,
) -> V:
    """Declare a field. Numbers take both `low` and `high`.

    `tune=False` keeps it out of tuning. `live=True` promises that a running tracker reads it
    afresh on each frame, so that it can change without the target being learned again.
    """
    spec = Spec(default, help, low, high, choices, tune, live)
    return dataclasses.field(default=default, metadata={"spec": spec})


@dataclasses.dataclass(frozen=True)
class Options:
    """A set of options, valid by construction. Subclasses are frozen dataclasses too.

    Attributes:
        retired: Options that the class once had, each with a sentence on what to do instead.
            They are still accepted, and ignored with a warning.
        renamed: The present names of former options. Their values are carried over.
    """

    retired: ClassVar[Mapping[str, str]] = {}
    renamed: ClassVar[Mapping[str, str]] = {}

    def __post_init__(self) -> None:
        for name, spec in self.specs().items():
            object.__setattr__(self, name, spec.checked(name, getattr(self, name)))

    @classmethod
    def specs(cls) -> dict[str, Spec]:
        """Every option by name, in the order of declaration."""
        return {field.name: field.metadata["spec"] for field in dataclasses.fields(cls)}

    @classmethod
    def from_values(cls: type[OptionsT], values: Mapping[str, Any], prefix: str = "") -> OptionsT:
        """The defaults, changed by `values`. Errors put `prefix` before the option's name."""
        specs, (values, notes) = cls.specs(), cls.upgraded(values, prefix)
        for name, value in values.items():
            if name not in specs:
                raise ValueError(f"unknown option {prefix}{name}; choose from {', '.join(specs)}")
            specs[name].checked(prefix + name, value)
        if notes:
            warnings.warn(retired_warning(notes), OptionWarning, stacklevel=3)
        return cls(**values)

    @classmethod
    def among(cls: type[OptionsT], values: Mapping[str, Any]) -> OptionsT:
        """As `from_values`, from parameters of which only some are this class's."""
        return cls.from_values({name: values[name] for name in cls.specs() if name in values})

    @classmethod
    def upgraded(
        cls, values: Mapping[str, Any], prefix: str = ""
    ) -> tuple[dict[str, Any], dict[str, str]]:
        """The values under their present names, and the advice on each former name among them."""
        retired, renamed = (
            {
                old: new
                for base in cls.__mro__[::-1]
                for old, new in vars(base).get(kind, {}).items()
            }
            for kind in ("retired", "renamed")
        )
        current, notes = {}, {}
        for name, value in values.items():
            if name in retired:
                notes[prefix + name] = f"ignored. {retired[name]}"
            elif name in renamed:
                notes[prefix + name] = f"now called {prefix}{renamed[name]}."
                current[renamed[name]] = values.get(renamed[name], value)
            else:
                current[name] = value
        return current, notes


def retired_warning(notes: Mapping[str, str]) -> str:
    """One text for the notes of `Options.upgraded`. Options with the same advice share it."""
    names: dict[str, list[str]] = {}
    for name, advice in notes.items():
        names.setdefault(advice, []).append(name)
    return "Retired options. " + " ".join(f"{', '.join(names[each])}: {each}" for each in names)


@dataclasses.dataclass(frozen=True)
class TrackerOptions(Options):
    """What every tracker takes."""

    seed: int = option(0, "Seed of the tracker's random choices.", 0, 2**31 - 1, tune=False)

    def check_installed(self) -> None:
        """Raise ValueError if the tracker lacks a file or a library. It compiles nothing."""
