"""The `frozen` recipe's arithmetic, from fused features to logits.

It uses only what NumPy arrays and torch tensors have in common, so that training, `identify` and the ONNX export
run the same lines, and `identify` never imports torch.
"""

from collections.abc import Mapping
from typing import Any

Array = Any
Weights = Mapping[str, Array]

GAIN_PACE = 0.3  # One number moves every feature, so it learns more slowly.


def length(vectors: Array) -> Array:
    return ((vectors * vectors).sum(-1) + 1e-12) ** 0.5


def unit(vectors: Array) -> Array:
    return vectors / length(vectors)[..., None]


def largest(values: Array) -> Array:
    """Along the last axis. Only here do the two libraries differ."""
    return values.amax(-1) if hasattr(values, "amax") else values.max(-1)


def standardise(weights: Weights, fused: Array) -> Array:
    return (fused - weights["stem.mean"]) * weights["stem.scale"]


def whiten(weights: Weights, fused: Array) -> Array:
    """The fixed first layer, which `training/stem.py` fits."""
    return (unit(standardise(weights, fused)) - weights["stem.centre"]) @ weights["stem.axes"]


def neck(inputs: Array, gain: Array, down: Array, up: Array) -> Array:
    """The trainable feature extractor: a residual layer that starts as the identity.

    Without the gain, the centre loss could not turn down the direct path, where most variation within a species lies.
    """
    return inputs * (1 + GAIN_PACE * gain) + (inputs @ down).clip(min=0) @ up


def name_prior(names: Array, fused: Array) -> Array:
    """How well the photo matches each species' name. `names` is (pooled width, species)."""
    return unit(fused[..., : names.shape[0]]) @ names


def run_head(weights: Weights, fused: Array) -> tuple[Array, Array]:
    """Features and logits."""
    features = neck(whiten(weights, fused), *(weights[f"extractor.{name}"] for name in ("gain", "down", "up")))
    logits = features @ weights["classifier.weight"].T + weights["classifier.bias"]
    return features, logits + name_prior(weights["stem.names"], fused)
