"""The tables of results. The pipeline and `crossval` write the same ones."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd

from mineralid.data.tables import write_csv
from mineralid.evaluation.answers import Answers
from mineralid.evaluation.honesty import measure_honesty
from mineralid.evaluation.metrics import Metrics, by_frequency, interval, measure, recalls, resample, tiers
from mineralid.files import write_json
from mineralid.progress import notice

COMPARED = ("macc", "head", "tail")


@dataclass(frozen=True)
class Result:
    validation: Answers
    test: Answers
    extras: dict[str, float] = field(default_factory=dict)


def write_results(results: Mapping[str, Result], species: list[str], counts: np.ndarray, out: Path) -> None:
    """`counts` ranks the species into tiers."""
    tier, names = tiers(counts), np.array(species, dtype=object)
    resamples = {variant: resample(result.test, tier) for variant, result in results.items()}
    test = {
        name: _summary(each.test, tier) | each.extras | _intervals(resamples[name]) for name, each in results.items()
    }
    validation = {variant: _summary(result.validation, tier) for variant, result in results.items()}
    write_json(out / "metrics.json", {variant: _plain(values) for variant, values in test.items()})
    write_json(out / "validation.json", {variant: _plain(values) for variant, values in validation.items()})
    write_csv(_differences(test, resamples), out / "differences.csv")

    answers = {variant: result.test for variant, result in results.items()}
    write_csv(by_variant({name: _predictions(each, names) for name, each in answers.items()}), out / "predictions.csv")
    write_csv(by_variant({name: _species(each, names, counts) for name, each in answers.items()}), out / "species.csv")
    if untested := np.delete(names, next(iter(answers.values())).labels).tolist():
        notice(f"No test photo, so left out of the means: {', '.join(untested)}.")


def by_variant(tables: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    return pd.concat(tables, names=["variant"]).reset_index("variant")


def _summary(answers: Answers, tier: np.ndarray) -> dict[str, float]:
    values = {name: float(value) for name, value in measure(answers, tier).items()}
    return values | measure_honesty(answers, tier)


def _intervals(resamples: Metrics) -> dict[str, float]:
    bounds = {name: interval(values) for name, values in resamples.items()}
    return {f"{name}_{end}": pair[side] for name, pair in bounds.items() for side, end in enumerate(("low", "high"))}


def _plain(values: Mapping[str, float]) -> dict[str, float | None]:
    return {name: None if math.isnan(value) else value for name, value in values.items()}


def _differences(test: Mapping[str, Mapping[str, float]], resamples: Mapping[str, Metrics]) -> pd.DataFrame:
    rows = [
        (
            later,
            earlier,
            name,
            test[later][name] - test[earlier][name],
            *interval(resamples[later][name] - resamples[earlier][name]),
        )
        for earlier, later in combinations(test, 2)
        for name in COMPARED
    ]
    return pd.DataFrame(rows, columns=["variant", "against", "metric", "difference", "low", "high"]).round(6)


def _predictions(answers: Answers, names: np.ndarray) -> pd.DataFrame:
    columns = {"source": answers.sources, "label": names[answers.labels], "predicted": names[answers.predicted]}
    return pd.DataFrame(columns | {"probability": answers.probabilities.max(1).round(6)}).sort_values("source")


def _species(answers: Answers, names: np.ndarray, counts: np.ndarray) -> pd.DataFrame:
    columns = {
        "species": names,
        "tier": tiers(counts),
        "photos": counts,
        "test_photos": np.bincount(answers.labels, minlength=len(names)),
        "recall": recalls(answers.labels, answers.predicted, len(names)).round(6),
    }
    return pd.DataFrame(columns).iloc[by_frequency(counts)]
