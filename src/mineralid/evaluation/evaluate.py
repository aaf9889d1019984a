"""The `evaluate` stage: results in `reports/`, and a calibrated model for each variant in `models/`."""

import shutil
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path

import pandas as pd

from mineralid.config import Settings
from mineralid.data.tables import write_csv
from mineralid.evaluation.finished import Finished, finish_all
from mineralid.evaluation.geometry import measure_geometry
from mineralid.evaluation.results import Result, by_variant, write_results
from mineralid.evaluation.summary import summary_table
from mineralid.files import atomic_folder, read_json
from mineralid.progress import notice
from mineralid.training.collection import Fit
from mineralid.training.scores import last_checkpoint
from mineralid.variants import VARIANTS
from mineralid.workspace import Workspace, is_sample


def evaluate(settings: Settings, workspace: Workspace) -> None:
    finished = finish_all(settings, workspace)
    first = next(iter(finished.values()))
    results = {variant: Result(each.validation, each.test, _extras(each)) for variant, each in finished.items()}
    write_results(results, first.collection.species, first.counts, workspace.reports)

    fits = first.collection.fits(settings.chosen, settings.seed)
    write_csv(by_variant({name: _curves(workspace, name, fits) for name in finished}), workspace.reports / "curves.csv")
    _write_plots(finished, workspace)
    _write_models(finished, workspace.models, is_sample(settings.data.source))
    notice(summary_table(read_json(workspace.reports / "metrics.json"), f"On {len(first.test):,} test photos"))


def _write_models(finished: Mapping[str, Finished], models: Path, synthetic: bool) -> None:
    """All are written before any replaces the last good one. Whatever else the user keeps there stays."""
    with ExitStack() as replacements:
        for variant, each in finished.items():
            each.model(synthetic).save(replacements.enter_context(atomic_folder(models / variant)))
    for outdated in set(VARIANTS) - set(finished):
        shutil.rmtree(models / outdated, ignore_errors=True)


def _extras(finished: Finished) -> dict[str, float]:
    chosen = {} if finished.chosen_tau is None else {"chosen_tau": finished.chosen_tau}
    return measure_geometry(finished.outcome.test_features, finished.test.labels) | chosen


def _curves(workspace: Workspace, variant: str, fits: list[Fit]) -> pd.DataFrame:
    """The final fit's curves, with the validation score of whichever fits hold photos out."""
    histories = [pd.DataFrame(last_checkpoint(workspace, variant, fit.name).history) for fit in fits]
    scores = [history["val_macc"] for history in histories if "val_macc" in history]
    return histories[-1].assign(val_macc=sum(scores) / len(scores) if scores else None).round(8)


def _write_plots(finished: Mapping[str, Finished], workspace: Workspace) -> None:
    """For `dvc plots`, which draws one variant: the fullest."""
    *_, fullest = finished
    for name in ("predictions", "species", "curves"):
        table = pd.read_csv(workspace.reports / f"{name}.csv", dtype=str, keep_default_na=False)
        write_csv(table[table["variant"] == fullest], workspace.reports / "plots" / f"{name}.csv")
