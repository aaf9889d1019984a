"""What a scratch test would add on a trained project's test photos. It is simulated: no specimen was scratched.

A specimen's hardness is drawn evenly from its species' range. The test misses it by a normal error, and is read to
the nearest half step. Those ranges are also the ones that `identify` consults, so a wrong range goes unnoticed.

    python -m benchmarks.hardness [PROJECT] [--error 0.5]
"""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import numpy as np
import pandas as pd
import typer

from mineralid import Answer, Identifier
from mineralid.identify.hardness import ERROR, HARDEST, SOFTEST, Hardness
from mineralid.identify.scorers import Look, frozen_look, open_scorer
from mineralid.models.saved import FromPixels
from mineralid.training.collection import Collection
from mineralid.training.prepared import Prepared
from mineralid.variants import FULL
from mineralid.workspace import Workspace

DRAWS = 20


def scratch(known: Hardness | None, error: float, draw: np.random.Generator) -> Hardness:
    if known is None:  # With no range to draw from, the photo goes untested.
        return Hardness(SOFTEST, HARDEST)
    reading = round(2 * draw.normal(draw.uniform(known.low, known.high), error)) / 2
    return Hardness.parse(min(max(reading, SOFTEST), HARDEST))


def summarise(answers: list[tuple[str, Answer]]) -> dict[str, float]:
    truth = np.array([name for name, _ in answers])
    right = np.array([answer.species == name for name, answer in answers])
    return {
        "top-1, %": 100 * right.mean(),
        "mAcc, %": 100 * np.mean([right[truth == name].mean() for name in np.unique(truth)]),
        "on the shortlist, %": 100 * np.mean([name in answer.shortlist for name, answer in answers]),
        "shortlist length": np.mean([len(answer.shortlist) for _, answer in answers]),
        "none of these, %": 100 * np.mean([answer.unknown for _, answer in answers]),
    }


def simulate(workspace: Workspace, error: float) -> dict[str, dict[str, float]]:
    identifier, collection = Identifier(workspace.models / FULL), Collection.load(workspace)
    rows, draw = collection.rows("test"), np.random.default_rng(0)
    tested = list(zip(collection.labels[rows], look_at(rows, identifier, collection, workspace), strict=True))
    names, ranges = identifier.species, identifier.ranges
    alone = [(names[label], identifier.judge([look])) for label, look in tested]
    scratched = [
        (names[label], identifier.judge([look], scratch(ranges[label], error, draw))) for label, look in tested * DRAWS
    ]
    return {f"{len(rows)} photos": summarise(alone), f"with hardness ± {error:g}": summarise(scratched)}


def look_at(rows: np.ndarray, identifier: Identifier, collection: Collection, workspace: Workspace) -> Iterable[Look]:
    """The pipeline already has a frozen backbone's features."""
    if isinstance(identifier.model.card.extractor, FromPixels):
        return open_scorer(identifier.model)(map(collection.store.read, collection.photos[rows]))
    return [frozen_look(identifier.model.weights, b"", [row]) for row in Prepared(workspace.features).fused()[rows]]


def main(project: Annotated[Path, typer.Argument()] = Path(), error: float = ERROR) -> None:
    print(pd.DataFrame(simulate(Workspace(project), error)).round(1).to_string())


if __name__ == "__main__":
    typer.run(main)
