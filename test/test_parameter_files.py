import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from boost_tracker.parameter_files import (
    format_parameters,
    misplaced,
    read_parameters,
    tracker_options,
)

CLEAN = "/**:\n  ros__parameters:\n    tracker: cascade\n    cascade:\n      use_oss: false\n"
VALUES = {"tracker": "cascade", "cascade.use_oss": False}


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


def test_an_unknown_option_is_refused_and_a_misplaced_one_is_noticed():
    assert tracker_options(VALUES, "cascade") == {"use_oss": False}
    with pytest.raises(ValueError, match=r"cascade\.use_os;"):
        tracker_options({"cascade.use_os": False}, "cascade")
    given = {"use_oss": 1, "cascde.seed": 1, "fusion.seed": 1, "use_sim_time": True}
    assert misplaced(given, "cascade") == ["use_oss", "cascde.seed"]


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


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(st.sampled_from([*CLEAN.split(" "), *" \n:-[]{}?!&*|'\"", "---", "1e9"])))
def test_any_text_gives_parameters_or_a_message(read, pieces):
    try:
        assert read("".join(pieces))
    except ValueError as error:
        assert "p.yaml" in str(error)
