import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from boost_tracker.options import OptionWarning
from boost_tracker.parameter_files import (
    format_parameters,
    read_parameters,
    tracker_options,
)

CLEAN = "/**:\n  ros__parameters:\n    tracker: cascade\n    cascade:\n      use_oss: false\n"
VALUES = {"tracker": "cascade", "cascade.use_oss": False}
ANY_NAMES = pytest.mark.filterwarnings("ignore::boost_tracker.options.OptionWarning")


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("parameters") / "p.yaml"

    def read(content):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_parameters(path)

    return read


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.encode("utf-16"),
        "%YAML 1.1\n---\n# ours\n" + CLEAN + "---\n",
        CLEAN.replace("false", "Off  # was on"),
        CLEAN.replace("cascade:\n      ", "cascade."),
        CLEAN.replace("/**", "boost_tracker"),
        CLEAN.replace("/**", "/robot/front_tracker"),
        "amcl:\n  ros__parameters:\n    alphas: [1, 2]\n" + CLEAN,
        "robot:\n  boost_tracker: {ros__parameters: {tracker: cascade, cascade.use_oss: no}}",
    ],
)
def test_a_file_as_people_save_it_gives_the_clean_result(read, content):
    assert read(content) == VALUES


@pytest.mark.parametrize(
    ("text", "value"), [("1e-3", 0.001), ("010", 8), ("'5'", "5"), ("y", True), ("1_0", "1_0")]
)
@ANY_NAMES
def test_scalars_mean_what_they_mean_to_the_node(read, text, value):
    found = read(f"/**:\n  ros__parameters:\n    a: {text}")["a"]
    assert (found, type(found)) == (value, type(value))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "no parameters"),
        ("tracker: cascade", "ros__parameters"),
        (CLEAN.replace("ros__", "ros_"), "ros__parameters"),
        (CLEAN.replace("      ", "\t"), "line 5"),
        (CLEAN.replace("/**", "left") + CLEAN.replace("/**", "right"), "left, right"),
        ("amcl: {ros__parameters: {a: 1}}", "only for amcl"),
        ("/**:\n  ros__parameters:\n    &a:\n      seed: 1", "line 3: a name is missing"),
        ("a: &a [x]\nb: [*a, *a]", "alias"),
        ("[" * 5000, "limit"),
        ("#" * 2**21, "limit"),
        (b"\x80\x81", "character"),
    ],
    ids=range(11),
)
def test_a_bad_file_is_named_with_its_fault(read, content, cause):
    with pytest.raises(ValueError, match=f"p.yaml: .*{cause}"):
        read(content)


def test_an_unknown_option_is_refused():
    assert tracker_options(VALUES, "cascade") == {"use_oss": False}
    with pytest.raises(ValueError, match=r"cascade\.use_os;"):
        tracker_options({"cascade.use_os": False}, "cascade")


def test_unknown_names_get_the_nodes_warning(read):
    lines = "traker: a, use_oss: 1, cascde.seed: 1, fusion.seed: 1, use_sim_time: true"
    with pytest.warns(OptionWarning) as caught:
        read(f"/**: {{ros__parameters: {{{lines}, qos_overrides./a.publisher.depth: 1}}}}")
    (warning,) = caught
    assert str(warning.message).endswith(
        "Unknown parameters, ignored: traker, use_oss, cascde.seed"
    )


def test_a_retired_option_loads_with_one_warning(read):
    with pytest.warns(OptionWarning, match="Retired options. cores: ignored") as caught:
        assert read(CLEAN + "    cores: 2\n") == VALUES
    assert len(caught) == 1


def test_another_robots_section_is_not_read_and_is_named_if_it_sets_more(read, recwarn):
    assert read(CLEAN + "/robot2/**: {ros__parameters: {tracker: ensemble}}") == VALUES
    assert not recwarn
    with pytest.warns(OptionWarning, match=r"not for /boost_tracker: /robot2/\*\*"):
        assert read(CLEAN + "/robot2/**: {ros__parameters: {forget_after: 1}}") == VALUES


def test_ids_and_classes_are_text_as_they_are_to_the_node(read):
    found = read("/**: {ros__parameters: {primary_id: 7, candidate_classes: [cat, dog]}}")
    assert found == {"primary_id": "7", "candidate_classes": "cat,dog"}


@ANY_NAMES
@settings(derandomize=True, max_examples=60, deadline=None)
@given(
    st.dictionaries(
        st.sampled_from(["a", "b", "g.a", "g.b", "qos_overrides./a b:.x"]),
        st.booleans() | st.integers(-(2**62), 2**62) | st.floats(allow_nan=False) | st.text(),
        min_size=1,
    ),
    st.text(),
)
def test_what_is_written_reads_back(read, values, comment):
    assert read(format_parameters(values, dict.fromkeys(values, comment), comment)) == values


@ANY_NAMES
@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(st.sampled_from([*CLEAN.split(" "), *" \n:-[]{}?!&*|'\"", "---", "1e9"])))
def test_any_text_gives_parameters_or_a_message(read, pieces):
    try:
        assert read("".join(pieces))
    except ValueError as error:
        assert "p.yaml" in str(error)
