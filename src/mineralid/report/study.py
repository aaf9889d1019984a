"""The finished variants, with the species in the order in which every figure shows them: commonest first."""

import numpy as np

from mineralid.evaluation.finished import finish_all
from mineralid.evaluation.metrics import by_frequency, recalls, tiers
from mineralid.files import read_json
from mineralid.plotting import confusion, species_labels
from mineralid.training.checkpoint import Checkpoint
from mineralid.training.collection import FINAL
from mineralid.training.settings import TrainingSettings
from mineralid.variants import STEPS, Step, uses
from mineralid.workspace import Workspace

Scores = dict[str, dict[str, float | None]]


class Study:
    def __init__(self, settings: TrainingSettings, workspace: Workspace) -> None:
        self.workspace = workspace
        self.finished = finish_all(settings, workspace)
        self.variants = list(self.finished)
        self.plainest, self.fullest = self.variants[0], self.variants[-1]
        self.ends = list(dict.fromkeys([self.plainest, self.fullest]))  # The paper's "before" and "after".
        self.metrics: Scores = read_json(workspace.reports / "metrics.json")

        first = self.finished[self.plainest]
        self.collection, self.truth, self.test_rows = first.collection, first.test.labels, first.outcome.test.rows
        self.order = by_frequency(first.counts)
        self.names = [self.collection.species[label] for label in self.order]
        self.labels = species_labels(self.collection.species, self.order)
        self.counts, self.tiers = first.counts[self.order], tiers(first.counts)[self.order]
        self.tested = self.collection.counts(self.test_rows)[self.order]
        self.ranks = np.argsort(self.order)[self.truth]  # Of each test photo's species, from 0.

    def pair(self, step: Step) -> list[str]:
        """The plainest two variants that differ only in `step`, without it and with it. Empty if no two do."""
        for variant in self.variants:
            without = "-".join(each for each in STEPS if each != step and uses(variant, each)) or "baseline"
            if uses(variant, step) and without in self.finished:
                return [without, variant]
        return []

    def recall(self, variant: str) -> np.ndarray:
        return recalls(self.truth, self.finished[variant].test.predicted, len(self.order))[self.order]

    def confusion(self, variant: str) -> np.ndarray:
        return confusion(self.truth, self.finished[variant].test.predicted, self.order)

    def logits(self, variant: str) -> np.ndarray:
        return self.finished[variant].outcome.test.logits[:, self.order]

    def features(self, variant: str) -> np.ndarray:
        return self.finished[variant].outcome.test_features.astype(np.float32)

    def norms(self, variant: str, step: Step) -> np.ndarray:
        """The length of each species' classifier weights at the end of `step`."""
        checkpoint = Checkpoint.load(self.workspace.checkpoints(variant, step) / f"{FINAL}.safetensors")
        return np.linalg.norm(checkpoint.network["classifier.weight"], axis=1)[self.order]
