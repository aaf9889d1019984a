"""Batches for the network: cached features, or pixels read from the store as they are needed."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Protocol

import numpy as np
import torch
from torch import Tensor
from torch.utils.data import DataLoader, Dataset

from mineralid.data.store import PhotoStore
from mineralid.models import head
from mineralid.models.view import View
from mineralid.parallel import cores

ROWS_AT_ONCE = 4096
MOST_WORKERS = 12

Batches = Sequence[np.ndarray] | np.ndarray


class Inputs(Protocol):
    def load(self, batches: Batches, seeds: Batches | None = None) -> Iterator[Tensor]:
        """Each batch holds rows of the collection. With a seed for each row, photos are augmented."""


class FeatureInputs:
    def __init__(self, fused: np.ndarray, stem: Mapping[str, np.ndarray], device: torch.device) -> None:
        width, species = stem["stem.axes"].shape[1], stem["stem.names"].shape[1]
        self.values = torch.empty(len(fused), width + species, device=device)
        weights = {name: torch.tensor(value, device=device) for name, value in stem.items()}
        for start in range(0, len(fused), ROWS_AT_ONCE):
            chunk = torch.tensor(fused[start : start + ROWS_AT_ONCE], device=device).float()
            columns = head.whiten(weights, chunk), head.name_prior(weights["stem.names"], chunk)
            self.values[start : start + ROWS_AT_ONCE] = torch.cat(columns, 1)

    def load(self, batches: Batches, seeds: Batches | None = None) -> Iterator[Tensor]:
        return (self.values[torch.from_numpy(batch)] for batch in batches)


class PixelInputs(Dataset[Tensor]):
    def __init__(self, store: PhotoStore, photos: np.ndarray, view: View, device: torch.device) -> None:
        from torchvision.transforms import v2

        self.store, self.photos, self.view, self.device = store, photos, view, device
        self.augment = v2.Compose([v2.RandomResizedCrop(view.size), v2.RandomHorizontalFlip()])

    def __getitem__(self, item: tuple[int, int | None]) -> Tensor:
        row, seed = item
        if seed is None:
            return torch.from_numpy(self.view(self.store.read(self.photos[row])))
        with torch.random.fork_rng(devices=[]):  # The same crop in whichever rank or worker it falls.
            torch.default_generator.manual_seed(seed)
            return torch.from_numpy(np.array(self.augment(self.store.image(self.photos[row]))))

    def load(self, batches: Batches, seeds: Batches | None = None) -> Iterator[Tensor]:
        items = (
            [(row, None if seeds is None else int(seeds[index][place])) for place, row in enumerate(batch)]
            for index, batch in enumerate(batches)
        )
        # On a CPU the network needs every core, and decoding is a hundredth of its work.
        workers = 0 if self.device.type == "cpu" else min(cores(), MOST_WORKERS, len(batches))
        loader = DataLoader(self, batch_sampler=items, num_workers=workers, pin_memory=self.device.type == "cuda")
        return (pixels.to(self.device, non_blocking=True) for pixels in loader)
