"""What is chosen on held-out photos once training is over. Test photos never come here."""

import numpy as np

from mineralid.evaluation.metrics import TIERS, mean_recall, recalls, tiers
from mineralid.models.confidence import Calibration, log_softmax, prominence
from mineralid.training.sampling import species_weights

SHIFTS = np.arange(-10, 6) / 10
USUAL_SHIFT, RELUCTANCE = 0.2, 50  # It takes many held-out photos to move far from what suits small collections.
TEMPERATURES = np.geomspace(0.2, 5, 65)
COVERAGE = 0.9
SIMILARITY_SHARE = 0.5  # in familiarity, beside 1 for prominence
FALSE_UNKNOWNS, MOST_FALSE_UNKNOWNS = 0.03, 0.05


def choose_shift(logits: np.ndarray, labels: np.ndarray, counts: np.ndarray) -> float:
    """`crt.tau: auto`: what to add to the tau of 1 that cRT trained with. Another tau only shifts the biases.

    A rare species has few held-out photos, so a shift is judged by balanced log loss, which is steadier than
    recall. Beside no correction at all, it may not cost the head more recall than it gives the tail.
    """
    if not len(labels):
        return 0.0
    tier, weights = tiers(counts), species_weights(labels)

    def head_and_tail(shift: float) -> float:
        recall = recalls(labels, (logits + bias_shift(shift, counts)).argmax(1), len(counts))
        return float(np.nansum([mean_recall(recall[tier == name]) for name in ("head", "tail")]))

    def cost(shift: float) -> float:
        losses = _log_losses(logits + bias_shift(shift, counts), labels, weights / weights.mean(), TEMPERATURES[::4])
        return losses.min() + RELUCTANCE * (shift - USUAL_SHIFT) ** 2

    return float(min((shift for shift in SHIFTS if head_and_tail(shift) >= head_and_tail(-1)), key=cost))


def bias_shift(tau: float, counts: np.ndarray) -> np.ndarray:
    return (-tau * np.log(counts / counts.mean())).astype(np.float32)


def calibrate(
    logits: np.ndarray, similarities: np.ndarray, plausibilities: np.ndarray, labels: np.ndarray, counts: np.ndarray
) -> Calibration:
    # The penalty keeps a few held-out photos that are all right from making every answer certain.
    losses = _log_losses(logits, labels, np.ones(len(labels)), TEMPERATURES) + 2 * np.log(TEMPERATURES) ** 2
    temperature = float(TEMPERATURES[losses.argmin()])
    truth = np.exp(log_softmax(logits / temperature))[np.arange(len(labels)), labels]
    tier = tiers(counts)
    cutoffs = {name: _cutoff(truth[tier[labels] == name]) for name in TIERS}
    spreads = prominence(logits).std() / (similarities.std() + 1e-9) if len(labels) > 1 else 0
    calibration = Calibration(
        temperature=temperature,
        cutoffs=[cutoffs[name] for name in tier],
        similarity_weight=float(SIMILARITY_SHARE * spreads),
        least_familiarity=None,
    )
    least = _least_familiarity(calibration.familiarity(logits, similarities, plausibilities))
    return calibration.model_copy(update={"least_familiarity": least})


def _log_losses(logits: np.ndarray, labels: np.ndarray, weights: np.ndarray, temperatures: np.ndarray) -> np.ndarray:
    return np.array([-weights @ log_softmax(logits / each)[np.arange(len(labels)), labels] for each in temperatures])


def _cutoff(truth: np.ndarray) -> float:
    """Conformal prediction for one tier, so that common species cannot hide a shortlist that fails rare ones."""
    rank = int((1 - COVERAGE) * (len(truth) + 1) + 1e-9)
    return float(np.sort(truth)[rank - 1] if rank else truth.min(initial=1 - COVERAGE))


def _least_familiarity(familiarity: np.ndarray) -> float | None:
    if (len(familiarity) + 1) * MOST_FALSE_UNKNOWNS < 1:  # Too few photos to tell what is unusual.
        return None
    return float(np.sort(familiarity)[max(1, int(FALSE_UNKNOWNS * (len(familiarity) + 1))) - 1])
