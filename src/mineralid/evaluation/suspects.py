"""The photos most likely to be mislabelled: those that a model which never saw them firmly calls something else."""

from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from mineralid.data.store import PhotoStore
from mineralid.data.tables import write_csv
from mineralid.evaluation.answers import Answers
from mineralid.files import write_bytes
from mineralid.pages import render
from mineralid.pages.pictures import thumbnail

SHOWN = 120


def write_suspects(answers: Answers, species: np.ndarray, photos: pd.DataFrame, store: PhotoStore, out: Path) -> None:
    suspects = find_suspects(answers, species)
    write_csv(suspects, out / "suspects.csv")
    shown = suspects.head(SHOWN).merge(photos[["source", "photo"]]).to_dict("records")
    html = render("evaluation/suspects.html", shown=shown, total=len(suspects), thumbnail=partial(thumbnail, store))
    write_bytes(out / "index.html", html.encode())


def find_suspects(answers: Answers, species: np.ndarray) -> pd.DataFrame:
    """The widest margin comes first. A label that is still on the shortlist, or was never learned, is no suspect."""
    own, best = answers.of_truth(answers.probabilities), answers.probabilities.max(1)
    names = {"source": answers.sources, "label": species[answers.labels], "predicted": species[answers.predicted]}
    table = pd.DataFrame(names | {"probability": best, "label_probability": own}).round(6)
    doubtful = ~answers.of_truth(answers.shortlist) & (own > 0)
    return table.iloc[[row for row in np.argsort(own - best, kind="stable") if doubtful[row]]]
