"""`track` reads a parameter file, and keeps time, as the node does."""

import pytest
from recordings import (
    PERIOD,
    ROI,
    box_in,
    cli,
    footage,
    image_message,
    read_rows,
    ros2_types,
    write_bag,
    write_messages,
)


def test_a_clock_that_is_set_an_hour_on_does_not_end_the_track(tmp_path, capsys):
    frames = footage(30)[0]
    stamps = [10**18 + n * PERIOD + 3600 * 10**9 * (n >= 10) for n in range(30)]
    images = [image_message(ros2_types(), *each) for each in zip(frames, stamps, strict=True)]
    bag = write_messages(
        tmp_path / "in", [("/cam", *each) for each in zip(stamps, images, strict=True)]
    )
    assert cli("track", bag, "--roi", ROI, "--csv", tmp_path / "r.csv") == 0
    assert box_in(read_rows(tmp_path / "r.csv")[-1]) and "forget" not in capsys.readouterr().err


@pytest.mark.parametrize(
    ("line", "warning"),
    [("traker: cascade", "Unknown parameters, ignored: traker"), ("cores: 2", "cores: ignored")],
)
def test_a_name_without_effect_gets_the_nodes_warning_once(tmp_path, capsys, line, warning):
    (config := tmp_path / "p.yaml").write_text(f"/**:\n  ros__parameters:\n    {line}\n")
    bag = write_bag(tmp_path / "in", footage(3)[0])
    assert cli("track", bag, "--roi", ROI, "--config", config) == 0
    (shown,) = (each for each in capsys.readouterr().err.splitlines() if warning in each)
    assert shown.startswith("boost-tracker: warning: ")
