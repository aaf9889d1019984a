"""From logits to honest answers: probabilities, a shortlist, and "none of these"."""

import numpy as np
from pydantic import PositiveFloat

from mineralid.models.head import Array, largest
from mineralid.section import Section

NEIGHBOURS = 5
ROWS_AT_ONCE = 1024


class Calibration(Section):
    """Fitted on held-out photos by `evaluation/calibration.py`."""

    temperature: PositiveFloat
    cutoffs: list[float]  # for each species, the probability that puts it on the shortlist
    similarity_weight: float
    least_familiarity: float | None

    def probabilities(self, logits: np.ndarray) -> np.ndarray:
        return np.exp(log_softmax(logits / self.temperature))

    def shortlist(self, probabilities: np.ndarray) -> np.ndarray:
        """A mask of the species that cannot be ruled out. The likeliest is always among them."""
        return (probabilities >= self.cutoffs) | (probabilities == probabilities.max(-1, keepdims=True))

    def familiarity(self, logits: Array, similarities: Array, plausibilities: Array) -> Array:
        """High when one species stands out, some training photos look alike, and the photo is plausible."""
        return prominence(logits) + self.similarity_weight * similarities + plausibilities

    def unknown(self, familiarity: Array) -> Array:
        return familiarity < (-np.inf if self.least_familiarity is None else self.least_familiarity)


def log_softmax(logits: np.ndarray) -> np.ndarray:
    shifted = logits.astype(np.float64) - logits.max(-1, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(-1, keepdims=True))


def prominence(logits: Array) -> Array:
    return largest(logits) - logits.mean(-1)


def similarity(features: np.ndarray, gallery: np.ndarray) -> np.ndarray:
    """For each row of `features`, the mean dot product with its nearest training photos."""
    columns, count = gallery.astype(np.float32).T, min(NEIGHBOURS, len(gallery))
    chunks = np.split(features, range(ROWS_AT_ONCE, len(features), ROWS_AT_ONCE))
    return np.concatenate([np.partition(chunk @ columns, -count)[:, -count:].mean(-1) for chunk in chunks])
