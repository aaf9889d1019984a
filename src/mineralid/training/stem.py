"""Fit the fixed first layer of the `frozen` recipe, which `models.head.whiten` applies."""

from collections.abc import Sequence

import numpy as np

from mineralid.models.head import length, unit

MOST_PHOTOS = 4096
MOST_AXES = 768
POOLED_WEIGHT, COLOUR_WEIGHT = 1.5, 0.4  # beside 1 for each layer
DAMPING = 8  # Axes with less than this many times the mean variance are hardly whitened.
NORM = 8
WITHIN_REACH = 0.97  # of the training photos
REACH_MARGIN = 0.8  # over the square root of their number: new photos lie further from the mean of a few


def fit_stem(fused: np.ndarray, widths: Sequence[int], labels: np.ndarray) -> dict[str, np.ndarray]:
    """`fused` is (photos, D), in blocks of `widths`."""
    mean = fused.mean(0)
    scale = _block_scales(fused - mean, widths)
    standard = (fused - mean) * scale
    reach = _reach(length(standard), labels)
    points = unit(standard)
    centre = points.mean(0)
    stem = {"mean": mean, "scale": scale, "centre": centre, "axes": _whitening_axes(points - centre), "reach": reach}
    return {f"stem.{name}": np.asarray(value, np.float32, order="C") for name, value in stem.items()}


def _block_scales(centred: np.ndarray, widths: Sequence[int]) -> np.ndarray:
    """Each block gets its weight, whatever its width. Colour bins keep their sizes: most are nearly empty."""
    pooled, *layers, colour = np.split(centred.std(0) + 1e-6, np.cumsum(widths)[:-1])
    standard = [1 / (spread * np.sqrt(len(spread))) for spread in (pooled, *layers)]
    return np.concatenate(
        [POOLED_WEIGHT * standard[0], *standard[1:], np.full(len(colour), COLOUR_WEIGHT / np.linalg.norm(colour))]
    ).astype(np.float32)


def _reach(distances: np.ndarray, labels: np.ndarray) -> float:
    """Far enough for nearly all photos, and for the typical photo of a rare species that is unlike the others."""
    typical = [np.median(distances[labels == label]) for label in np.flatnonzero(np.bincount(labels) >= 3)]
    return float(max([np.quantile(distances, WITHIN_REACH), *typical]) * (1 + REACH_MARGIN / len(distances) ** 0.5))


def _whitening_axes(points: np.ndarray) -> np.ndarray:
    """Principal axes, with the strongest turned down: those are mostly background and lighting."""
    wide = len(points) < points.shape[1]  # Then the photos' Gram matrix is the smaller problem.
    energy, vectors = np.linalg.eigh(points @ points.T if wide else points.T @ points)
    energy = energy.clip(min=1e-9)
    strongest = np.argsort(-energy)[: np.clip((energy > 1e-5 * energy.max()).sum(), 1, MOST_AXES)]
    axes = points.T @ vectors[:, strongest] / np.sqrt(energy[strongest]) if wide else vectors[:, strongest]
    axes = axes / np.sqrt(energy[strongest] + DAMPING * energy.sum() / points.shape[1])
    return axes * NORM / (np.linalg.norm(points @ axes, axis=1).mean() + 1e-9)
