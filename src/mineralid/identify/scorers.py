"""From photos to features and logits, for each kind of saved model."""

from collections.abc import Callable, Iterable, Iterator
from itertools import tee
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from mineralid.models.cache import Blocks
from mineralid.models.encoder import Encoding, open_encoder
from mineralid.models.hardware import best_device
from mineralid.models.head import Weights, run_head
from mineralid.models.plausibility import plausibility
from mineralid.models.saved import FromPixels, SavedModel

if TYPE_CHECKING:
    from mineralid.models.network import Network


class Look(NamedTuple):
    """What the network makes of one photo."""

    stored: bytes  # the photo, as `normalise` gives it
    features: np.ndarray
    logits: np.ndarray
    plausibility: float = 0.0  # Only `frozen` has one.


Scorer = Callable[[Iterable[bytes]], Iterator[Look]]


class FrozenScorer:
    """It never imports torch, which would take longer than identifying a dozen photos."""

    def __init__(self, model: SavedModel, encoding: Encoding) -> None:
        self.weights, self.encoder = model.weights, open_encoder(encoding)

    def __call__(self, photos: Iterable[bytes]) -> Iterator[Look]:
        given, to_encode = tee(photos)
        for stored, blocks in zip(given, self.encoder(to_encode), strict=True):
            yield frozen_look(self.weights, stored, blocks)


class PixelScorer:
    def __init__(self, model: SavedModel, source: FromPixels) -> None:
        self.view, self.device = source.view, best_device()
        self.network = restored_network(model, source).to(self.device)

    def __call__(self, photos: Iterable[bytes]) -> Iterator[Look]:
        return map(self._look, photos)

    def _look(self, stored: bytes) -> Look:
        import torch

        with torch.inference_mode():
            features, logits = self.network(torch.from_numpy(self.view(stored)[None]).to(self.device))
        return Look(stored, features[0].cpu().numpy(), logits[0].cpu().numpy())


def frozen_look(weights: Weights, stored: bytes, blocks: Blocks) -> Look:
    fused = np.concatenate(blocks, dtype=np.float32)
    return Look(stored, *run_head(weights, fused), float(plausibility(weights, fused)))


def open_scorer(model: SavedModel) -> Scorer:
    extractor = model.card.extractor
    return FrozenScorer(model, extractor) if isinstance(extractor, Encoding) else PixelScorer(model, extractor)


def restored_network(model: SavedModel, source: FromPixels) -> "Network":
    from mineralid.models.network import pixel_network

    network = pixel_network(source, len(model.card.species))
    network.restore(model.weights)
    return network.eval()
