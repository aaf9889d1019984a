"""What MLflow should hold for this workspace, read from the stages' outputs alone.

So the runs are right whether the stages ran just now, were skipped, or were restored from DVC's cache.
"""

import csv
import subprocess
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from mineralid.config import Settings
from mineralid.files import file_digest, fingerprint, read_json
from mineralid.models.saved import read_card
from mineralid.workspace import Workspace, is_sample

CURVES = ("loss", "train_accuracy", "val_macc", "lr")


class Record(BaseModel):
    """One run. Its fingerprint tells whether MLflow has it already."""

    name: str
    fingerprint: str
    params: dict[str, str]
    tags: dict[str, str]
    metrics: list[tuple[str, float, int]]  # name, value, step
    files: list[tuple[Path, str | None]]  # and the artifact folder of each
    model: Path | None = None


def collect_records(settings: Settings, workspace: Workspace, project: Path) -> list[Record]:
    data = fingerprint(file_digest(workspace.table), file_digest(workspace.store / "index.npy"))
    # Each is one value, because MLflow refuses a species such as Monazite-(Ce) in a key.
    chosen = settings.data.model_dump(exclude={"downloads"}, exclude_none=True)
    params = settings.model_dump(include={"seed", "dedup", "split"}) | {f"data.{k}": str(v) for k, v in chosen.items()}
    tags = {"data.fingerprint": data} | _commit(project)
    if is_sample(settings.data.source):
        tags["mlflow.note.content"] = "Trained and tested on the synthetic sample."
    return [*_variants(settings, workspace, params, tags), *_fusions(settings, workspace, params, tags)]


def _variants(settings: Settings, workspace: Workspace, params: dict, tags: dict[str, str]) -> Iterator[Record]:
    reports = workspace.reports
    test, validation = read_json(reports / "metrics.json"), read_json(reports / "validation.json")
    with (reports / "curves.csv").open() as file:
        curves = list(csv.DictReader(file))
    comparisons = [(file, "comparison") for file in sorted((reports / "figures").glob("*.*"))]
    for variant in settings.in_order:
        card, weights = read_card(workspace.models / variant)
        final = test[variant] | {f"validation_{name}": value for name, value in validation[variant].items()}
        own = [row for row in curves if row["variant"] == variant]
        epochs = [(name, float(row[name]), int(row["epoch"])) for row in own for name in CURVES if row[name]]
        yield Record(
            name=variant,
            fingerprint=fingerprint(variant, card.settings, tags["data.fingerprint"], weights, _rounded(final)),
            params=flatten({"variant": variant} | params | card.settings),
            tags=tags | {"variant": variant},
            metrics=_final(final) + epochs,
            files=[
                *((file, "figures") for file in sorted((reports / "figures" / variant).glob("*"))),
                *comparisons,
                (reports / "species.csv", "comparison"),
            ],
            model=workspace.models / variant if variant == settings.in_order[-1] else None,
        )


def _fusions(settings: Settings, workspace: Workspace, params: dict, tags: dict[str, str]) -> Iterator[Record]:
    for backbone in settings.fusion.backbones:
        folder = workspace.reports / "fusion" / backbone
        long_tail = read_json(folder / "long_tail.json")
        for pair, metrics in read_json(folder.with_suffix(".json")).items():
            name, final = f"{backbone}-{pair}", metrics | long_tail[pair]
            yield Record(
                name=name,
                fingerprint=fingerprint(name, settings.seed, tags["data.fingerprint"], _rounded(final)),
                params=flatten({"variant": name, "fusion": {"backbone": backbone, "layers": pair}} | params),
                tags=tags | {"variant": name},
                metrics=_final(final),
                files=[(file, "figures") for file in folder.glob(f"{pair}.png")],
            )


def flatten(values: Mapping[str, Any], prefix: str = "") -> dict[str, str]:
    """Dotted keys, as `dvc exp run -S` takes them."""
    flat: dict[str, str] = {}
    for key, value in values.items():
        flat |= flatten(value, f"{prefix}{key}.") if isinstance(value, Mapping) else {prefix + key: str(value)}
    return flat


def _final(metrics: Mapping[str, float | None]) -> list[tuple[str, float, int]]:
    return [(name, value, 0) for name, value in metrics.items() if value is not None]


def _rounded(metrics: Mapping[str, float | None]) -> dict[str, float]:
    """Another processor may differ in the last digits, which is no new result."""
    return {name: round(value, 4) for name, value, _ in _final(metrics)}


def _commit(project: Path) -> dict[str, str]:
    head = subprocess.run(["git", "rev-parse", "--verify", "HEAD"], cwd=project, capture_output=True, text=True)
    return {"mlflow.source.git.commit": head.stdout.strip()} if head.returncode == 0 else {}
