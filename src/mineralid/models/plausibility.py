"""What the frozen features alone say for or against "none of these". Like `head.py`, it takes arrays or tensors."""

from mineralid.models.head import Array, Weights, largest, length, name_prior, standardise

NAME_WEIGHT, REMOTENESS_WEIGHT = 1.5, 100


def plausibility(weights: Weights, fused: Array) -> Array:
    """In the units of logits. It is low for another mineral, and far lower for what is no mineral at all."""
    return by_name(weights, fused) - REMOTENESS_WEIGHT * remoteness(weights, fused)


def by_name(weights: Weights, fused: Array) -> Array:
    """The part that the threshold is chosen on. With the other, one remote held-out photo would set it far too low."""
    return NAME_WEIGHT * name_lead(weights, fused)


def name_lead(weights: Weights, fused: Array) -> Array:
    """By how much the photo suits a species' name better than that of any other mineral."""
    own, rivals = (largest(name_prior(weights[f"stem.{name}"], fused)) for name in ("names", "rivals"))
    return own - rivals


def remoteness(weights: Weights, fused: Array) -> Array:
    """How far the photo lies beyond nearly all training photos. The classifier sees only in which direction."""
    return (length(standardise(weights, fused)) / weights["stem.reach"] - 1).clip(min=0)
