"""How well "none of these" tells a trained project's test photos from photos of species that it never saw.

Species of SOURCE whose name holds one that the model knows, such as rose quartz, are left out.

    python -m benchmarks.unknown PROJECT SOURCE
"""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import typer
from sklearn.metrics import roc_auc_score

from mineralid import Identifier
from mineralid.audit.run import prepare
from mineralid.config import load
from mineralid.data.store import PhotoStore
from mineralid.identify.scorers import frozen_look
from mineralid.models.encoder import Encoding
from mineralid.models.features import embed
from mineralid.training.collection import Collection
from mineralid.variants import FULL
from mineralid.workspace import Workspace


def familiarity(identifier: Identifier, store: PhotoStore, photos: list[int]) -> np.ndarray:
    model = identifier.model
    if not isinstance(model.card.extractor, Encoding):
        raise typer.BadParameter("the project must use the frozen recipe")
    looks = (frozen_look(model.weights, b"", blocks) for blocks in embed(store, photos, model.card.extractor))
    return np.array([identifier.familiarity([look]) for look in looks])


def main(project: Path, source: str) -> None:
    identifier, collection = Identifier(Workspace(project).models / FULL), Collection.load(Workspace(project))
    card = identifier.model.card
    known = familiarity(identifier, collection.store, collection.photos[collection.rows("test")].tolist())
    with TemporaryDirectory() as scratch:
        store, table = prepare(load(overrides={"data.source": source}), Path(scratch))
        photos = pd.read_parquet(table).query("status == 'kept'")
        new = [not any(name.lower() in label.lower() for name in card.species) for label in photos["label"]]
        unseen = familiarity(identifier, PhotoStore(store), photos["photo"][new].tolist())
    print(f"AUROC {roc_auc_score([1] * len(known) + [0] * len(unseen), [*known, *unseen]):.3f}")
    for kind, scores in {"known": known, "unseen": unseen}.items():
        print(f"None of these: {card.calibration.unknown(scores).mean():.1%} of {len(scores):,} {kind} photos")


if __name__ == "__main__":
    typer.run(main)
