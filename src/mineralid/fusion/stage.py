"""The `fusion` stage: a backbone's three models, on the pipeline's split."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import softmax

from mineralid.data.tables import write_csv
from mineralid.evaluation.answers import Answers
from mineralid.evaluation.metrics import by_frequency, measure, tiers
from mineralid.files import atomic_folder, write_json
from mineralid.fusion.features import layer_features
from mineralid.fusion.metrics import eight_metrics
from mineralid.fusion.svm import margins
from mineralid.plotting import caveat, confusion, draw_confusions, save_figure, species_labels
from mineralid.training.collection import Collection
from mineralid.workspace import Workspace

PAIRS = ("fc6+fc7", "fc7+fc8", "fc6+fc8")


def fusion_stage(backbone: str, seed: int, workspace: Workspace, source: str) -> None:
    """`source` only decides whether the figures are marked as synthetic."""
    collection = Collection.load(workspace)
    train = collection.widest_fit().train
    counts = collection.counts(train)
    answers = _answer(backbone, collection, train, seed)
    order = by_frequency(counts)

    with atomic_folder(workspace.reports / "fusion" / backbone) as folder:
        write_csv(_predictions(answers, collection.species), folder / "predictions.csv")
        _write_scores(folder / "long_tail.json", {pair: measure(answers[pair], tiers(counts)) for pair in PAIRS})
        for pair, each in answers.items():
            matrix = confusion(each.labels, each.predicted, order)
            draw = partial(draw_confusions, matrices={pair: matrix}, labels=species_labels(collection.species, order))
            save_figure(folder / f"{pair}.png", draw, f"Bi-layer fusion of {backbone}", caveat(source))
    scores = {pair: eight_metrics(each.labels, each.predicted) for pair, each in answers.items()}
    _write_scores(workspace.reports / "fusion" / f"{backbone}.json", scores)


def _answer(backbone: str, collection: Collection, train: np.ndarray, seed: int) -> dict[str, Answers]:
    layers, test = layer_features(backbone, collection.store, collection.photos), collection.rows("test")
    truth = collection.sources[test], collection.groups[test], collection.labels[test]

    def answers(pair: str) -> Answers:
        """An SVM has no probabilities, shortlist or "unknown". The softmax only carries the order of its margins."""
        ranked = softmax(margins([layers[name] for name in pair.split("+")], collection.labels, train, test, seed), 1)
        return Answers(*truth, ranked, np.zeros_like(ranked, bool), np.zeros(len(test), bool))

    return {pair: answers(pair) for pair in PAIRS}


def _predictions(answers: Mapping[str, Answers], species: list[str]) -> pd.DataFrame:
    names = np.array(species, dtype=object)
    tables = (
        pd.DataFrame(
            {"pair": pair, "source": each.sources, "label": names[each.labels], "predicted": names[each.predicted]}
        )
        for pair, each in answers.items()
    )
    return pd.concat(table.sort_values("source") for table in tables)


def _write_scores(path: Path, scores: Mapping[str, Mapping[str, Any]]) -> None:
    plain = {pair: {name: None if np.isnan(v) else float(v) for name, v in row.items()} for pair, row in scores.items()}
    write_json(path, plain)
