import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mineralid.evaluation.calibration import bias_shift, calibrate, choose_shift
from mineralid.evaluation.metrics import mean_recall, recalls, tiers

COUNTS = np.array([400, 200, 100, 50, 25, 12])


def simulate(photos, seed, signal=1.5):
    """The best possible classifier's logits for the long-tailed prior, similarities, plausibilities and labels."""
    rng = np.random.default_rng(seed)
    labels = rng.choice(len(COUNTS), photos, p=COUNTS / COUNTS.sum())
    evidence = rng.normal(size=(photos, len(COUNTS))) + signal * np.eye(len(COUNTS))[labels]
    return signal * evidence + np.log(COUNTS), *rng.normal(size=(2, photos)), labels


def test_calibration_holds_on_new_photos_and_for_the_tail():
    logits, similarities, plausibilities, labels = simulate(8000, seed=0)
    calibration = calibrate(3 * logits, similarities, plausibilities, labels, COUNTS)
    assert calibration.temperature == pytest.approx(3, rel=0.1)

    logits, similarities, plausibilities, labels = simulate(20_000, seed=1)
    covered = calibration.shortlist(calibration.probabilities(3 * logits))[np.arange(len(labels)), labels]
    assert covered.mean() == pytest.approx(0.9, abs=0.02)
    assert covered[tiers(COUNTS)[labels] == "tail"].mean() == pytest.approx(0.9, abs=0.04)
    assert calibration.unknown(
        calibration.familiarity(3 * logits, similarities, plausibilities)
    ).mean() == pytest.approx(0.03, abs=0.01)


@given(st.integers(0, 30), st.integers(0, 1000))
def test_the_shortlist_is_never_empty_however_few_photos_were_held_out(photos, seed):
    calibration = calibrate(*simulate(photos, seed), COUNTS)
    probabilities = calibration.probabilities(simulate(50, seed + 1)[0])
    assert probabilities.sum(1) == pytest.approx(1)
    assert calibration.shortlist(probabilities).any(1).all()


def test_automatic_tau_undoes_a_correction_that_went_too_far():
    logits, *_, labels = simulate(20_000, seed=0)
    assert choose_shift(logits + bias_shift(1.5, COUNTS), labels, COUNTS) == pytest.approx(-0.5, abs=0.11)


@given(st.integers(0, 1000))
def test_automatic_tau_never_loses_more_head_than_it_wins_tail(seed):
    logits, *_, labels = simulate(150, seed)
    logits += bias_shift(2, COUNTS)

    def head_and_tail(shift):
        recall = recalls(labels, (logits + bias_shift(shift, COUNTS)).argmax(1), len(COUNTS))
        return np.nansum([mean_recall(recall[:2]), mean_recall(recall[-2:])])

    assert head_and_tail(choose_shift(logits, labels, COUNTS)) >= head_and_tail(-1)
