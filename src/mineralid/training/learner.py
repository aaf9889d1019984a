"""A network together with the photos that it learns from."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import torch
from torch import Tensor

from mineralid.models.hardware import mixed_precision, reuse_freed_memory
from mineralid.models.network import Neck, Network, pixel_network
from mineralid.models.saved import FromPixels
from mineralid.training.collection import Collection, Fit
from mineralid.training.inputs import FeatureInputs, Inputs, PixelInputs
from mineralid.training.prepared import Extraction, Prepared
from mineralid.training.ranks import Ranks
from mineralid.training.settings import TrainingSettings


@dataclass
class Learner:
    network: Network
    inputs: Inputs
    all_labels: np.ndarray  # of every row in the collection
    fit: Fit
    ranks: Ranks
    settings: TrainingSettings
    half: torch.dtype | None = None

    @classmethod
    def for_each(
        cls, count: int, collection: Collection, prepared: Prepared, fit: Fit, ranks: Ranks, settings: TrainingSettings
    ) -> Iterator[Self]:
        """`count` learners in turn, which start alike and share their inputs."""
        extraction, stem, species = prepared.extraction(), prepared.stem(fit.name), len(collection.species)
        half = None
        if isinstance(extraction, FromPixels):
            reuse_freed_memory()
            inputs: Inputs = PixelInputs(collection.store, collection.photos, extraction.view, ranks.device)
            half = mixed_precision(ranks.device) if settings.precision == "auto" else None
        else:
            inputs = FeatureInputs(prepared.fused(), stem, ranks.device)
        for _ in range(count):
            torch.manual_seed(settings.seed)
            network = _new_network(extraction, stem, species, settings)
            network.to(ranks.device, memory_format=torch.channels_last)  # type: ignore[call-overload]
            yield cls(network, inputs, collection.labels, fit, ranks, settings, half)

    @cached_property
    def labels(self) -> np.ndarray:
        """Of the training photos."""
        return self.all_labels[self.fit.train]

    @property
    def batch_size(self) -> int:
        """Over all ranks. Batch norm needs two photos on each."""
        return max(min(self.settings.chosen.batch_size, len(self.labels)), 2 * self.ranks.count)

    def tensor(self, array: np.ndarray) -> Tensor:
        return torch.as_tensor(array, device=self.ranks.device)

    def autocast(self) -> torch.autocast:
        return torch.autocast(self.ranks.device.type, self.half, enabled=self.half is not None)

    def sweep(self, rows: np.ndarray, exact: bool = False) -> Iterator[tuple[np.ndarray, Tensor, Tensor]]:
        """Positions in `rows`, features and logits, for this rank's share of them and without augmentation."""
        self.network.eval()
        mine, size = self.ranks.share(np.arange(len(rows))), self.settings.chosen.batch_size
        batches = [mine[start : start + size] for start in range(0, len(mine), size)]
        for positions, inputs in zip(batches, self.inputs.load([rows[batch] for batch in batches]), strict=True):
            with torch.no_grad(), torch.autocast(inputs.device.type, enabled=False) if exact else self.autocast():
                features, logits = self.network(inputs)
            yield positions, features, logits

    def predict(self, rows: np.ndarray, exact: bool = False) -> tuple[np.ndarray, np.ndarray]:
        """Features and logits of `rows`, the same on every rank. `exact` is in 32 bits, as `identify` computes."""
        classifier = self.network.classifier
        features = torch.zeros(len(rows), classifier.in_features, device=self.ranks.device)
        logits = torch.zeros(len(rows), classifier.out_features, device=self.ranks.device)
        for positions, *outputs in self.sweep(rows, exact):
            features[positions], logits[positions] = outputs
        return self.ranks.total(features).cpu().numpy(), self.ranks.total(logits).cpu().numpy()


def _new_network(
    extraction: Extraction, stem: dict[str, np.ndarray], species: int, settings: TrainingSettings
) -> Network:
    if isinstance(extraction, FromPixels):
        return pixel_network(extraction, species, stem.get("extractor.names"))
    return Network(Neck(stem["stem.axes"].shape[1], settings.recipes.frozen.neck), species)
