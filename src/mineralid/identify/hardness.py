"""A scratch test as evidence: how well a measured Mohs hardness suits each species."""

import math
import re
from dataclasses import dataclass
from typing import Self

from mineralid.errors import UserError

SOFTEST, HARDEST = 1, 10
ERROR = 0.5  # the standard deviation of a scratch test, in Mohs steps
BLUNDER = 0.01  # A test may be plain wrong, as on a crust or the host rock, so it rules nothing out for good.

NUMBER = r"(\d{1,2}(?:\.\d+)?)"
RANGE = re.compile(rf"{NUMBER}(?:\s*(?:[-\u2010-\u2015\u2212]|to)\s*{NUMBER})?")
BOUND = re.compile(rf"([<>])\s*{NUMBER}")


@dataclass(frozen=True)
class Hardness:
    low: float
    high: float

    def __post_init__(self) -> None:
        if not SOFTEST <= self.low <= self.high <= HARDEST:
            raise UserError(f"a Mohs hardness runs from {SOFTEST} to {HARDEST}, the lower end first, so not {self}")

    def __str__(self) -> str:
        return f"{self.low:g}" if self.low == self.high else f"{self.low:g} to {self.high:g}"

    @classmethod
    def parse(cls, value: "Measured") -> Self:
        """From 6.5, (6, 7), [6, 7], or text such as `6.5`, `6,5`, `6½`, `6-7`, `6 to 7`, `>5.5` and `<3`."""
        if isinstance(value, tuple | list) and len(value) == 2:
            return cls(cls.parse(value[0]).low, cls.parse(value[1]).high)
        text = re.sub(r"\s*(½|\s1/2)", ".5", str(value).strip().replace(",", "."))
        if match := RANGE.fullmatch(text):
            return cls(float(match[1]), float(match[2] or match[1]))
        if match := BOUND.fullmatch(text):
            return cls(SOFTEST, float(match[2])) if match[1] == "<" else cls(float(match[2]), HARDEST)
        raise UserError(f"a hardness is a number such as 6.5 or a range such as 6-7, so not {str(value)[:40]!r}")

    def fit(self, species: "Hardness | None") -> float:
        """1 if this measurement touches the species' range, or if that is not known; less the further off it is."""
        gap = 0 if species is None else max(0, species.low - self.high, self.low - species.high)
        return BLUNDER + (1 - BLUNDER) * math.exp(-((gap / ERROR) ** 2) / 2)


Measured = float | tuple[float, float] | list[float] | str | Hardness
