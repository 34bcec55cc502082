"""Each gate of the cascade against its definition, and the layout of the windows."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scenes import Scene

from boost_tracker.features.quantisation import colour_bins
from boost_tracker.features.windows import CELLS, MARGIN, SPAN, Scan, Windows
from boost_tracker.geometry import Box
from boost_tracker.imaging.frame import Frame
from boost_tracker.trackers.cascade.gates import ColourGate, OssGate, VarianceGate, overlap_gate
from boost_tracker.trackers.cascade.layout import SIZE_STEP, TILE, Layout, allowed_steps
from boost_tracker.trackers.cascade.options import GateOptions

PIXELS, BOX = Scene().at(100, 80)
TARGET = Scan.of(Frame(PIXELS), BOX)
AROUND = Scan(Frame(PIXELS), Windows.around(BOX, 14))


def each_window(cells):
    """(rows, columns, CELLS, CELLS) views of the windows of a scan."""
    inner = cells[MARGIN:-MARGIN, MARGIN:-MARGIN]
    return np.lib.stride_tricks.sliding_window_view(inner, (CELLS, CELLS))


def survivors(gate, scan=AROUND, slack=0.0):
    alive = scan.windows.every()
    gate.apply(scan, alive, slack)
    return alive


def assert_keeps(gate, expected):
    assert expected[14, 14] and not expected.all()
    assert np.array_equal(survivors(gate), expected)
    assert survivors(gate, slack=1.0).sum() > expected.sum()
    sparse = AROUND.windows.every(2)
    gate.apply(AROUND, sparse, 0.0)
    assert np.array_equal(sparse, expected & AROUND.windows.every(2))


def oss_gate(**options):
    return OssGate(TARGET, GateOptions(oss_share=0.5, **options), np.random.default_rng(0))


def test_the_variance_gate_keeps_80_to_120_percent():
    variances = each_window(AROUND.grey).var(axis=(2, 3)) + 4
    ratios = variances / variances[14, 14]
    gate = VarianceGate(TARGET, GateOptions(variance_low=0.8, variance_high=1.2))
    assert_keeps(gate, (ratios >= 0.8) & (ratios <= 1.2))


def test_the_oss_gate_counts_pixels_near_two_samples_also_after_learning():
    gate = oss_gate()
    for shift in range(6):
        gate.learn(Scan.of(Frame(PIXELS), BOX._replace(x=BOX.x + shift)))
    pixels = each_window(AROUND.grey)[..., ::2, ::2].reshape(29, 29, 64, 1).astype(int)
    matching = (abs(pixels - gate._samples) < 20).sum(axis=3) >= 2
    assert_keeps(gate, matching.mean(axis=2) >= 0.5)


@pytest.mark.parametrize("conservative", [True, False])
def test_a_conservative_oss_model_never_takes_in_a_new_look(conservative):
    gate, white = oss_gate(oss_conservative=conservative), Scan.of(Frame(PIXELS | 255), BOX)
    for _ in range(30):
        gate.learn(white)
    assert survivors(gate, white).item() != conservative


def test_the_colour_gate_is_the_bhattacharyya_coefficient_of_weighted_histograms():
    gate = ColourGate(TARGET, GateOptions(wch_similarity=0.8))
    y, x = (np.indices((8, 8)) - 3.5) / 4
    weights = np.rint(8 * np.maximum(1 - x * x - y * y, 0)).ravel()
    bins = each_window(colour_bins(AROUND.cells, 6))[..., ::2, ::2].reshape(-1, 64)
    histograms = np.array([np.bincount(b, weights, 216) for b in bins]) / weights.sum()
    expected = np.sqrt(histograms * gate.model).sum(axis=1).reshape(29, 29)
    survivors(gate)
    assert gate.similarities == pytest.approx(expected, abs=1e-5)
    assert_keeps(gate, expected >= 0.8)


def test_with_every_cell_sampled_the_target_matches_its_own_colours():
    gate = ColourGate(TARGET, GateOptions(wch_stride=1, wch_similarity=0.99))
    assert survivors(gate, TARGET).item()


@pytest.mark.parametrize(("sigma", "rate"), [(0.1, 0.0), (1.0, 0.2)])
def test_the_colour_model_moves_only_when_equation_3_is_above_its_threshold(sigma, rate):
    options = GateOptions(wch_sigma=sigma, wch_update_above=0.9, wch_rate=0.2)
    shifted = Scan.of(Frame(PIXELS), BOX._replace(x=BOX.x + 10))
    gate, seen = ColourGate(TARGET, options), ColourGate(shifted, options).model
    expected = (1 - rate) * gate.model + rate * seen
    gate.learn(shifted)
    assert gate.model == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("least", [0.0, 0.3, 0.5])
def test_the_overlap_gate_misses_no_window_that_overlaps_enough(least):
    windows, alive = overlap_gate(BOX, BOX, least)
    assert alive.sum() == (Windows.around(BOX, 30).ious(BOX) > least).sum()
    assert windows.ious(BOX)[alive].min() > least


def test_the_scale_gate_follows_the_motion_and_widens():
    assert sorted(allowed_steps("parallel", step=1.1)) == [-2, -1, 0, 1]
    assert sorted(allowed_steps("perpendicular", step=1.1)) == list(range(-7, 5))
    assert allowed_steps("parallel") == [0, -1, 1]
    assert sorted(allowed_steps("parallel", slack=1)) == list(range(-5, 5))


@settings(max_examples=25, deadline=None, derandomize=True, database=None)
@given(st.floats(12, 200), st.floats(12, 160), st.floats(0, 1), st.floats(0, 1))
def test_sweeps_reach_every_place_at_every_size_within_their_budget(w, h, across, down):
    last = Box(10, 20, w, h)
    layout, tiles = Layout((320, 240), last), []
    for _ in range(60):
        sweep = list(layout.sweep(last, [0, -1, 1], 15_000))
        cells = sum((tile.rows + SPAN) * (tile.columns + SPAN) for tile in sweep)
        assert cells < 15_000 + 2 * (TILE + SPAN) ** 2
        tiles += sweep
    for step in (-1, 0, 1):
        _, _, wide, tall = last.grown(SIZE_STEP**step)
        wanted = Box(across * (320 - wide), down * (240 - tall), wide, tall)
        assert max(tile.ious(wanted).max() for tile in set(tiles)) > 0.85


def test_a_sweep_starts_where_the_target_was_even_in_the_largest_frame():
    last = Box(5000, 3000, 4, 4)
    layout = Layout((8192, 8192), last)
    first, second = (next(layout.sweep(last, [0], 1)) for _ in range(2))
    assert first.ious(last).max() > 0.8 and second != first
    layout.restart()
    assert list(layout.sweep(last, [0], 1)) == [first]
