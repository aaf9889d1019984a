"""A trained variant, calibrated: its answers, and the model that gives them."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from mineralid.evaluation.answers import Answers
from mineralid.evaluation.calibration import bias_shift, calibrate, choose_shift
from mineralid.models.plausibility import by_name, plausibility
from mineralid.models.saved import Card, Gallery, SavedModel
from mineralid.training.collection import FINAL, Collection
from mineralid.training.prepared import Prepared
from mineralid.training.scores import Outcome, Scores, last_checkpoint
from mineralid.training.settings import TrainingSettings
from mineralid.variants import uses
from mineralid.workspace import Workspace


class Plausibilities(NamedTuple):
    """For each row of the collection."""

    by_name: np.ndarray
    whole: np.ndarray


class Finished:
    def __init__(
        self,
        variant: str,
        collection: Collection,
        settings: TrainingSettings,
        workspace: Workspace,
        plausibilities: Plausibilities,
    ) -> None:
        self.variant, self.collection, self.settings, self.workspace = variant, collection, settings, workspace
        self.plausibilities = plausibilities
        self.fit = collection.final_fit(settings.chosen)
        self.counts = collection.counts(self.fit.train)

        outcome = Outcome.load(workspace, variant)
        labels = collection.labels[outcome.held_out.rows]
        automatic = uses(variant, "feb") and uses(variant, "crt") and settings.tunes_crt_tau
        extra_tau = choose_shift(outcome.held_out.logits, labels, self.counts) if automatic else 0.0
        self.chosen_tau = round(settings.crt_tau + extra_tau, 1) if automatic else None
        self.shift = bias_shift(extra_tau, self.counts)
        held_out, test = (replace(part, logits=part.logits + self.shift) for part in (outcome.held_out, outcome.test))
        self.outcome = replace(outcome, held_out=held_out, test=test)
        self.calibration = calibrate(
            held_out.logits, held_out.similarities, plausibilities.by_name[held_out.rows], labels, self.counts
        )
        self.validation, self.test = self._answers(held_out), self._answers(test)

    def model(self, synthetic: bool) -> SavedModel:
        prepared, rows = Prepared(self.workspace.features), self.collection.gallery(self.fit)
        weights = prepared.stem(FINAL) | last_checkpoint(self.workspace, self.variant).network
        weights["classifier.bias"] = weights["classifier.bias"] + self.shift
        keys = bytes.fromhex("".join(self.collection.store.keys[photo] for photo in self.collection.photos[rows]))
        card = Card(
            variant=self.variant,
            species=self.collection.species,
            training_photos=self.counts.tolist(),
            extractor=prepared.extraction(),
            calibration=self.calibration,
            settings=self.settings.of(self.variant),
            synthetic=synthetic,
        )
        keys_array = np.frombuffer(keys, np.uint8).reshape(len(rows), -1)
        return SavedModel(
            card, weights, Gallery(self.outcome.gallery_features, self.collection.labels[rows], keys_array)
        )

    def _answers(self, scores: Scores) -> Answers:
        collection, calibration = self.collection, self.calibration
        probabilities = calibration.probabilities(scores.logits)
        familiarity = calibration.familiarity(
            scores.logits, scores.similarities, self.plausibilities.whole[scores.rows]
        )
        unknown = calibration.unknown(familiarity)
        sources, groups, labels = (
            each[scores.rows] for each in (collection.sources, collection.groups, collection.labels)
        )
        return Answers(sources, groups, labels, probabilities, calibration.shortlist(probabilities), unknown)


def finish_all(settings: TrainingSettings, workspace: Workspace) -> dict[str, Finished]:
    collection = Collection.load(workspace)
    plausibilities = _plausibilities(collection, settings, Prepared(workspace.features))
    return {
        variant: Finished(variant, collection, settings, workspace, plausibilities) for variant in settings.in_order
    }


def _plausibilities(collection: Collection, settings: TrainingSettings, prepared: Prepared) -> Plausibilities:
    """Of each held-out and test photo, from a fit that did not see it. No training step changes them."""
    values = np.zeros((2, len(collection.labels)), np.float32)
    if settings.recipe == "frozen":
        unseen = [(fit.name, fit.held_out) for fit in collection.fits(settings.chosen, settings.seed)]
        for fit, rows in [*unseen, (FINAL, collection.rows("test"))]:
            stem, fused = prepared.stem(fit), prepared.fused()[rows].astype(np.float32)
            values[:, rows] = by_name(stem, fused), plausibility(stem, fused)
    return Plausibilities(*values)
