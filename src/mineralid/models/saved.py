"""A model folder: `model.json` and `weights.safetensors`. Both are plain data, so loading one runs no code."""

import hashlib
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
from pydantic import PositiveInt, ValidationError
from safetensors import numpy as safetensors

from mineralid.errors import UserError
from mineralid.files import read_json, write_bytes, write_json
from mineralid.models.confidence import Calibration
from mineralid.models.encoder import Encoding
from mineralid.models.view import View
from mineralid.section import Section

FORMAT = 2
CARD, WEIGHTS = "model.json", "weights.safetensors"


class FromPixels(Section):
    """An extractor that was trained from pixels: with adapters of this bottleneck, or else the whole backbone."""

    backbone: str
    revision: str
    view: View
    bottleneck: PositiveInt | None


class Card(Section):
    variant: str
    species: list[str]
    training_photos: list[int]
    extractor: Encoding | FromPixels
    calibration: Calibration
    settings: dict[str, Any]
    synthetic: bool = False  # trained on the sample


@dataclass(frozen=True)
class Gallery:
    """Some training photos, without their pixels: the keys find those in the local store."""

    features: np.ndarray
    labels: np.ndarray
    keys: np.ndarray  # (photos, 16) bytes

    def key(self, row: int) -> str:
        return self.keys[row].tobytes().hex()


@dataclass(frozen=True)
class SavedModel:
    card: Card
    weights: dict[str, np.ndarray]
    gallery: Gallery

    def save(self, folder: Path) -> None:
        arrays = self.weights | {f"gallery.{name}": value for name, value in vars(self.gallery).items()}
        packed = safetensors.save({name: np.asarray(value, order="C") for name, value in arrays.items()})
        write_bytes(folder / WEIGHTS, packed)
        header = {"format": FORMAT, "weights_sha256": hashlib.sha256(packed).hexdigest()}
        write_json(folder / CARD, header | self.card.model_dump(mode="json"))

    @classmethod
    def load(cls, folder: Path) -> Self:
        card, digest = read_card(folder)
        packed = (folder / WEIGHTS).read_bytes()
        if hashlib.sha256(packed).hexdigest() != digest:
            raise UserError(f"{folder / WEIGHTS} is damaged, or belongs to another model")
        weights = safetensors.load(packed)
        if "stem.names" in weights:
            weights = _as_format_2(weights)
        _check_species(card, len(weights["classifier.bias"]), folder / CARD)
        return cls(card, weights, Gallery(*(weights.pop(f"gallery.{name}") for name in ("features", "labels", "keys"))))


def read_card(folder: Path) -> tuple[Card, str]:
    """What `model.json` says, and the digest of the weights that go with it."""
    if not folder.is_dir():
        others = ", ".join(str(card.parent) for card in sorted(folder.parent.glob(f"[!.]*/{CARD}")))
        advice = f"name one of {others}" if others else "train one with `dvc repro`, or name another folder"
        raise UserError(f"there is no model in {folder}: {advice}")
    for name in (CARD, WEIGHTS):
        if not (folder / name).is_file():
            raise UserError(f"the model in {folder} has no {name}")
    try:
        values = read_json(folder / CARD)
        if (version := values.pop("format")) > FORMAT:
            raise UserError(
                f"the model in {folder} has format {version}, and this mineralid reads {FORMAT}: upgrade it"
            )
        digest = values.pop("weights_sha256")
        return Card.model_validate(values), digest
    except (ValidationError, ValueError, KeyError, TypeError, AttributeError):
        raise UserError(f"{folder / CARD} is damaged") from None


def _as_format_2(weights: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    """A `frozen` model of format 1 lacks these. With them, every plausibility is 0, and no answer changes."""
    return {"stem.rivals": weights["stem.names"], "stem.reach": np.array(np.inf, np.float32)} | weights


def _check_species(card: Card, learned: int, path: Path) -> None:
    """People edit the card, to rename a species."""
    if twice := [name for name, count in Counter(card.species).items() if count > 1]:
        raise UserError(f"{path} names the species {twice[0]!r} twice")
    lists: dict[str, list] = {
        "species": card.species,
        "training_photos": card.training_photos,
        "cutoffs": card.calibration.cutoffs,
    }
    for name, values in lists.items():
        if len(values) != learned:
            raise UserError(f"{path} has {len(values)} entries under {name}, but its weights know {learned} species")
