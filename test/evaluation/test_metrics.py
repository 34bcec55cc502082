import numpy as np
import pytest

from boost_tracker.evaluation import metrics

HIT, HALF, MISS, NONE = (0, 0, 10, 10), (0, 0, 10, 5), (50, 50, 10, 10), (np.nan,) * 4


def test_overlaps_errors_and_curves_agree_with_the_got10k_toolkit():
    pytest.importorskip("got10k")
    from got10k.experiments import ExperimentOTB
    from got10k.utils.metrics import center_error, rect_iou

    random = np.random.default_rng(0)
    truth = random.uniform(20, 90, (500, 4))
    boxes = truth + random.normal(0, 1, (500, 4)) * random.uniform(0, 25, (500, 1)) * (
        1,
        1,
        0.2,
        0.2,
    )
    overlaps, errors = rect_iou(boxes.copy(), truth.copy()), center_error(boxes, truth)
    toolkit = object.__new__(ExperimentOTB)
    toolkit.nbins_iou, toolkit.nbins_ce = 21, 51
    success, precision = toolkit._calc_curves(overlaps, errors)
    assert metrics.ious(boxes, truth) == pytest.approx(overlaps)
    assert metrics.centre_errors(boxes, truth) == pytest.approx(errors)
    assert metrics.success_curve(boxes, truth) == pytest.approx(success)
    assert metrics.precision_curve(boxes, truth) == pytest.approx(precision)
    figures = metrics.accuracy(boxes, truth)
    expected = success.mean(), success[10], precision[20]
    assert (figures["auc"], figures["sr50"], figures["precision"]) == pytest.approx(expected)


def test_loss_and_absence_are_scored_as_defined():
    truth = np.array([HIT, HIT, HIT, HIT, NONE, NONE, NONE, NONE], float)
    boxes = np.array([HIT, HALF, MISS, NONE, HIT, HIT, HIT, NONE], float)
    precision, recall = 1.5 / 6, 1.5 / 4
    assert metrics.accuracy(boxes, truth) == pytest.approx(
        {
            "auc": (20 + 10) / 21 / 4,
            "sr50": 1 / 4,
            "hits": 1,
            "precision": 2 / 4,
            "f": 2 * precision * recall / (precision + recall),
            "phantom": 3 / 4,
            "wrong": 4 / 8,
        }
    )


def test_recovery_is_timed_from_each_return_to_the_first_hit():
    truth = np.array([HIT, NONE, HIT, HIT, HIT, NONE, HIT, NONE, HIT], float)
    boxes = np.array([HIT, NONE, NONE, MISS, HIT, HIT, NONE, NONE, HIT], float)
    frames = np.arange(9)
    found = metrics.recovery(boxes, truth, frames, frames / 10)
    assert found == pytest.approx({"recovered": 2 / 3, "recovery_s": 0.1})
    assert np.isnan(metrics.recovery(boxes, truth, 5 * frames, frames / 2)["recovery_s"])


@pytest.mark.parametrize(("late", "hits", "expected"), [(14, 5, 1), (15, 5, 0), (0, 4, 0)])
def test_a_prompt_recovery_is_five_hits_that_start_within_15_frames(late, hits, expected):
    boxes = np.array([NONE] * late + [HIT] * hits + [MISS] * 20, float)
    truth = np.array([HIT] * len(boxes), float)
    assert metrics.prompt_recovery(boxes, truth, np.arange(len(boxes))) == expected
