"""Test every photo once: the pipeline's own stages, run on each fold in turn."""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from mineralid.audit.run import prepare, work_folder
from mineralid.config import Settings
from mineralid.data.store import PhotoStore
from mineralid.evaluation.answers import Answers
from mineralid.evaluation.finished import finish_all
from mineralid.evaluation.folds import folds_of, split_for
from mineralid.evaluation.results import Result, write_results
from mineralid.evaluation.summary import summary_table
from mineralid.evaluation.suspects import write_suspects
from mineralid.files import read_json
from mineralid.progress import notice
from mineralid.training.collection import require_two_species
from mineralid.training.embed import embed_collection
from mineralid.training.stage import STAGES, train_stage
from mineralid.workspace import Workspace


def crossval(settings: Settings, out: Path) -> None:
    with work_folder(settings, out) as work:
        store_dir, table = prepare(settings, work)
        cross_validate(store_dir, table, settings, out)
    notice(summary_table(read_json(out / "validation.json"), "On validation photos, for choosing settings"))
    notice(f"The test scores are in {out / 'metrics.json'}, and doubtful labels in {out / 'index.html'}.")


def cross_validate(store_dir: Path, table: Path, settings: Settings, out: Path) -> None:
    store, photos = PhotoStore(store_dir), pd.read_parquet(table).query("status == 'kept'")
    species, labels, counts = np.unique(photos["label"].to_numpy(), return_inverse=True, return_counts=True)
    require_two_species(species)
    truth, folds = pd.Series(labels, photos["source"]), folds_of(photos, settings.seed)
    splits = [split_for(photos, folds, fold, store.keys, settings) for fold in np.unique(folds)]
    validation, test = defaultdict(list), defaultdict(list)
    for number, split in enumerate(splits, start=1):
        notice(f"Fold {number} of {len(splits)}.")
        with TemporaryDirectory(dir=store_dir.parent) as root:
            workspace = Workspace(Path(root), store_dir)
            _train(split, settings, workspace)
            for variant, finished in finish_all(settings, workspace).items():
                known = np.isin(species, np.array(finished.collection.species, dtype=object))
                validation[variant].append(_among_all(finished.validation, known, truth))
                test[variant].append(_among_all(finished.test, known, truth))
    results = {name: Result(Answers.joined(validation[name]), Answers.joined(test[name])) for name in test}
    write_results(results, list(species), counts, out)
    write_suspects(results[settings.in_order[-1]].test, species, photos, store, out)


def _train(split: pd.DataFrame, settings: Settings, workspace: Workspace) -> None:
    workspace.table.parent.mkdir()
    split.to_parquet(workspace.table, index=False)
    embed_collection(settings, workspace)
    for stage in STAGES:
        train_stage(stage, settings, workspace)


def _among_all(answers: Answers, known: np.ndarray, truth: pd.Series) -> Answers:
    """A fold's answers in terms of all species, of which it has learned those in the mask `known`."""
    probabilities, shortlist = (np.zeros((len(answers), len(known))), np.zeros((len(answers), len(known)), bool))
    probabilities[:, known], shortlist[:, known] = answers.probabilities, answers.shortlist
    return replace(answers, labels=truth[answers.sources].to_numpy(), probabilities=probabilities, shortlist=shortlist)
