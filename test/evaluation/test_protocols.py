from functools import partial

import numpy as np
import pytest
from recordings import footage, write_sequence

from boost_tracker.cli.arguments.evaluate import PROTOCOLS as CHOICES
from boost_tracker.evaluation import protocols
from boost_tracker.evaluation.running import footage_of
from boost_tracker.geometry import Box
from boost_tracker.sources.sequences import find_sequences


def pairs(count, hidden=()):
    return [(f, box and Box(*box)) for f, box in zip(*footage(count, hidden), strict=True)]


def target_pixels(pixels):
    """The made-up target is red, and nothing else is."""
    return pixels[..., 2] > 100


def test_the_command_offers_every_protocol():
    assert tuple(protocols.PROTOCOLS) == CHOICES


@pytest.mark.parametrize(
    "protocol",
    [
        partial(protocols.vanish, start=3, back=8),
        partial(protocols.roll, start=3),
        partial(protocols.zoom, start=3, frames=8),
        protocols.pan,
        partial(protocols.cover, start=3, back=8, slide=1),
        partial(protocols.blackout, start=3, back=8),
    ],
)
def test_the_box_stays_on_the_target_and_is_gone_when_that_is(protocol):
    given = pairs(16, hidden=[12])
    staged = list(protocol(given))
    for pixels, box in staged:
        rows, columns = np.nonzero(target_pixels(pixels))
        assert bool(len(rows)) == bool(box)
        if box:
            assert (columns.mean(), rows.mean()) == pytest.approx(box.centre, abs=1.5)
            assert len(rows) == pytest.approx(box.area, rel=0.15)
    assert [box for _, box in staged] != [box for _, box in given[: len(staged)]]
    assert all(np.array_equal(a[0], b[0]) for a, b in zip(given, pairs(16, [12]), strict=True))


def test_a_crossing_occluder_hides_the_target_only_in_the_middle_of_its_way():
    staged = list(protocols.cross(pairs(30), start=5, frames=20))
    hidden = [index for index, (_, box) in enumerate(staged) if box is None]
    assert hidden == [12, 13, 14, 15, 16]
    seen = [target_pixels(pixels).sum() / 32**2 for pixels, _ in staged]
    assert seen[4] == seen[24] == 1 > seen[8] > 0.2 >= max(seen[12:17])


@pytest.mark.parametrize("name", protocols.PROTOCOLS)
def test_grey_footage_and_a_box_past_the_edge_are_staged(name):
    grey = [(pixels[::4, ::4, 1].copy(), Box(-3, 25, 60, 1.5)) for pixels, _ in pairs(1)] * 150
    assert all(pixels.ndim == 2 for pixels, _ in protocols.PROTOCOLS[name](grey))


def test_between_sparse_labels_the_target_is_hidden_and_no_label_is_made_up(tmp_path):
    rows = [f"{i},{','.join(map(str, box))}\n" for i, box in enumerate(footage(21)[1])][::10]
    (write_sequence(tmp_path / "s", 21) / "labels.csv").write_text(
        "frame,x,y,w,h\n" + "".join(rows)
    )
    staged = list(footage_of(*find_sequences([tmp_path / "s"]), partial(protocols.vanish, start=2)))
    assert [frame.index for frame, label in staged if label] == [0, 10, 20]
    assert not any(target_pixels(frame.pixels).any() for frame, _ in staged[2:])
