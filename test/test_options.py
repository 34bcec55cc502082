import dataclasses
import math
from typing import ClassVar

import numpy as np
import pytest

from boost_tracker.options import Options, OptionWarning, option


@dataclasses.dataclass(frozen=True)
class Example(Options):
    count: int = option(3, "How many.", 1, 9)
    rate: float = option(0.5, "How fast.", 0, 1)
    mode: str = option("fast", "Which way.", choices=("fast", "slow"))
    loud: bool = option(False, "Whether to shout.")


def test_specs_come_in_the_order_of_declaration():
    assert [(name, spec.default) for name, spec in Example.specs().items()] == [
        ("count", 3),
        ("rate", 0.5),
        ("mode", "fast"),
        ("loud", False),
    ]


@pytest.mark.parametrize(
    ("name", "value", "kind"),
    [("rate", 1, float), ("rate", np.float32(0), float), ("count", np.int64(9), int)],
)
def test_numbers_take_the_options_own_type(name, value, kind):
    stored = getattr(Example(**{name: value}), name)
    assert stored == value and type(stored) is kind


@pytest.mark.parametrize(
    ("name", "values", "allowed"),
    [
        ("count", [0, 10, 2.5, True, "3", None, 10**400], "a whole number from 1 to 9"),
        ("rate", [-0.1, math.nan, math.inf, False, [0.5], 10**400], "a number from 0 to 1"),
        ("mode", ["Fast", "", 1], "one of fast, slow"),
        ("loud", [1, "false"], "true or false"),
    ],
)
def test_a_bad_value_is_refused_with_the_valid_ones(name, values, allowed):
    for value in values:
        with pytest.raises(ValueError, match=f"^demo.{name} must be {allowed}, not "):
            Example.from_values({name: value}, "demo.")
        with pytest.raises(ValueError, match=name):
            dataclasses.replace(Example(), **{name: value})


def test_an_unknown_name_is_refused_with_the_known_ones():
    with pytest.raises(ValueError, match=r"demo\.cuont; choose from count, rate, mode, loud"):
        Example.from_values({"cuont": 3}, "demo.")


@dataclasses.dataclass(frozen=True)
class Older(Example):
    retired: ClassVar = {"a": "Use rate.", "b": "Use rate."}


@dataclasses.dataclass(frozen=True)
class Newer(Older):
    retired: ClassVar = {"c": "It is learned."}
    renamed: ClassVar = {"number": "count"}


def test_former_options_load_and_are_named_in_one_warning():
    with pytest.warns(OptionWarning) as caught:
        assert Newer.from_values({"a": 1, "c": "x", "b": [], "number": 7}, "d.") == Newer(count=7)
    assert [str(each.message) for each in caught] == [
        "Retired options. d.a, d.b: ignored. Use rate. d.c: ignored. It is learned. "
        "d.number: now called d.count."
    ]


@pytest.mark.parametrize("values", [{"number": 7, "count": 2}, {"count": 2, "number": 7}])
def test_the_present_name_wins_over_the_former(values):
    assert Newer.upgraded(values)[0] == {"count": 2}
