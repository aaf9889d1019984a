"""How far a collection's labels can be taken at their word: the name prior's scale, and which minerals are rivals."""

import numpy as np

from mineralid.models.confidence import log_softmax
from mineralid.models.head import name_prior
from mineralid.training.sampling import species_weights

SCALES = np.linspace(0, 160, 33)  # SigLIP's own is about 115.
NAME_SHARE = 0.6  # The photos tell the classifier part of what the names say, which should not count twice.
SYNONYM_SHARE, SYNONYM_PHOTOS = 0.2, 2


def fit_names(fused: np.ndarray, labels: np.ndarray, names: np.ndarray, rivals: np.ndarray) -> dict[str, np.ndarray]:
    """`names` is (pooled width, species), and `rivals` (pooled width, minerals). Both come back scaled."""
    cosines = name_prior(names, fused)
    scale = NAME_SHARE * _trust(cosines, labels)
    distinct = ~_synonyms(name_prior(rivals, fused) > cosines.max(1, keepdims=True), labels)
    fitted = {"stem.names": names, "stem.rivals": rivals[:, distinct] if distinct.any() else names}
    return {key: np.ascontiguousarray(scale * value, np.float32) for key, value in fitted.items()}


def _trust(cosines: np.ndarray, labels: np.ndarray) -> float:
    """The scale at which the names alone explain the labels best. It is usually 0 for codes and numbers."""
    weights = species_weights(labels)
    fits = [weights @ log_softmax(scale * cosines)[np.arange(len(labels)), labels] for scale in SCALES]
    return float(SCALES[np.argmax(fits)])


def _synonyms(wins: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """A rival that often wins on one species' photos is another name for it, or a variety: amethyst, for quartz."""
    own = (wins[labels == label] for label in np.unique(labels))
    return np.any([each.sum(0) >= max(SYNONYM_PHOTOS, SYNONYM_SHARE * len(each)) for each in own], axis=0)
