"""The `embed` stage. Only `frozen` embeds photos; the other recipes just pin their backbone."""

import os
from collections import deque

import numpy as np

from mineralid.models.encoder import Encoding
from mineralid.models.features import embed
from mineralid.models.hub import pin
from mineralid.models.names import embed_names, embed_rivals, reads_text
from mineralid.models.saved import FromPixels
from mineralid.models.view import View
from mineralid.training.collection import FINAL, Collection
from mineralid.training.naming import fit_names
from mineralid.training.prepared import Extraction, Prepared
from mineralid.training.settings import Adapt, Frozen, TrainingSettings
from mineralid.training.stem import MOST_PHOTOS, fit_stem
from mineralid.workspace import Workspace

ADAPT_NAME_SCALE = 80  # There are no cached features to fit it on.


def embed_collection(settings: TrainingSettings, workspace: Workspace) -> None:
    collection, recipe, prepared = Collection.load(workspace), settings.chosen, Prepared(workspace.features)
    view = View(size=recipe.size)
    extraction: Extraction
    if isinstance(recipe, Frozen):
        extraction = Encoding.here(recipe.backbone, recipe.layers, view, settings.precision)
        _share_among_ranks(collection, extraction)
    else:
        backbone, revision = pin(recipe.backbone)
        bottleneck = recipe.bottleneck if isinstance(recipe, Adapt) else None
        extraction = FromPixels(backbone=backbone, revision=revision, view=view, bottleneck=bottleneck)
    if int(os.environ.get("RANK", 0)):
        return

    prepared.write_extraction(extraction)
    backbone, revision = extraction.backbone, extraction.revision
    named = isinstance(recipe, Frozen | Adapt) and recipe.name_prior and reads_text(backbone, revision)
    if isinstance(extraction, FromPixels):
        stem = (
            {"extractor.names": ADAPT_NAME_SCALE * embed_names(backbone, revision, collection.species)} if named else {}
        )
        prepared.write_stem(FINAL, stem)
        return
    entries = embed(collection.store, collection.photos.tolist(), extraction)
    widths = prepared.write_fused(entries, len(collection.photos))
    if named:
        names, rivals = embed_names(backbone, revision, collection.species), embed_rivals(backbone, revision)
    else:
        names = rivals = np.zeros((widths[0], len(collection.species)), np.float32)
    for fit in collection.fits(recipe, settings.seed):
        rows = fit.train[:MOST_PHOTOS]  # They are in the order of their hashes, so this is a random sample.
        fused, labels = prepared.fused()[rows].astype(np.float32), collection.labels[rows]
        prepared.write_stem(fit.name, fit_stem(fused, widths, labels) | fit_names(fused, labels, names, rivals))


def _share_among_ranks(collection: Collection, encoding: Encoding) -> None:
    """Under `torchrun`, each rank puts its share of the photos in the cache, where the first then finds them all."""
    if "RANK" in os.environ:
        from mineralid.training.ranks import Ranks

        with Ranks.joined() as ranks:
            deque(embed(collection.store, ranks.share(collection.photos).tolist(), encoding), maxlen=0)
            ranks.wait()
