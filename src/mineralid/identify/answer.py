"""What the model says about a photo or a specimen, and how the evidence is weighed."""

from dataclasses import dataclass
from itertools import islice
from typing import Any, Self

import numpy as np

from mineralid.models.saved import Card

LEAST_SUPPORT = 0.05  # With less of the photo's probability left by a scratch test, the two contradict each other.


@dataclass(frozen=True)
class Answer:
    probabilities: dict[str, float]  # of every species, the likeliest first
    shortlist: tuple[str, ...]  # the species that cannot be ruled out, the likeliest first
    unknown: bool  # "none of these": probably no species that the model knows

    @classmethod
    def weigh(cls, card: Card, logits: np.ndarray, familiarity: float, fit: np.ndarray) -> Self:
        """`fit` says how well each species suits a scratch test."""
        calibration = card.calibration
        supported = calibration.probabilities(logits) * fit
        probabilities = supported / supported.sum()
        order, listed = np.argsort(-probabilities, kind="stable"), calibration.shortlist(probabilities)
        return cls(
            {card.species[index]: float(probabilities[index]) for index in order},
            tuple(card.species[index] for index in order if listed[index]),
            bool(calibration.unknown(familiarity) or supported.sum() < LEAST_SUPPORT),
        )

    @property
    def species(self) -> str:
        """The likeliest."""
        return next(iter(self.probabilities))

    @property
    def probability(self) -> float:
        return self.probabilities[self.species]

    def top(self, count: int) -> list[tuple[str, float]]:
        return list(islice(self.probabilities.items(), count))

    def worth_showing(self, count: int) -> list[tuple[str, float]]:
        """The `count` likeliest species, and the rest of the shortlist."""
        ranked = enumerate(self.probabilities.items())
        return [(name, probability) for rank, (name, probability) in ranked if rank < count or name in self.shortlist]

    def as_json(self, count: int) -> dict[str, Any]:
        top = [{"species": name, "probability": round(probability, 6)} for name, probability in self.top(count)]
        return {"top": top, "shortlist": list(self.shortlist), "unknown": self.unknown}
