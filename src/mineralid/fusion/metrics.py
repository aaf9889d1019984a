"""The second paper's eight metrics. It names them without defining them; `docs/method.md` does."""

import numpy as np
from sklearn import metrics

NAMES = ("accuracy", "sensitivity", "specificity", "precision", "fpr", "f1", "mcc", "kappa")


def eight_metrics(labels: np.ndarray, predicted: np.ndarray) -> dict[str, float]:
    """The first six set each species against the rest, and are means over the species that have a photo.

    NaN where a metric is undefined.
    """
    if not len(labels):
        return dict.fromkeys(NAMES, np.nan)
    tested, answered = np.unique(labels), np.unique(predicted)
    precision, recall, f1, _ = metrics.precision_recall_fscore_support(
        labels, predicted, labels=tested, average="macro", zero_division=0
    )
    others = metrics.multilabel_confusion_matrix(labels, predicted, labels=tested)[:, 0]  # turned down, let in
    fpr = np.mean(others[:, 1] / others.sum(1)) if len(tested) > 1 else np.nan
    return {
        "accuracy": recall,  # As the authors' code has it. The share of all photos is `top1` in long_tail.json.
        "sensitivity": recall,
        "specificity": 1 - fpr,
        "precision": precision,
        "fpr": fpr,
        "f1": f1,
        "mcc": metrics.matthews_corrcoef(labels, predicted) if min(len(tested), len(answered)) > 1 else np.nan,
        "kappa": metrics.cohen_kappa_score(labels, predicted) if len({*tested, *answered}) > 1 else np.nan,
    }
