"""The clusters within a species, and how well each is recognised: the first paper's Fig. 5."""

from dataclasses import dataclass

import numpy as np
from matplotlib.figure import Figure
from sklearn.cluster import KMeans

from mineralid.report.charts import grouped_bars, legend
from mineralid.report.study import Study

CLUSTERS = 3
MOST_SPECIES = 3
FEWEST_PHOTOS = 4


@dataclass(frozen=True)
class Cluster:
    photos: np.ndarray  # in the store, the most typical first
    accuracy: dict[str, float]  # by variant


def find_clusters(study: Study) -> dict[int, list[Cluster]]:
    """By rank, for the species with the most test photos. How well a species is recognised plays no part."""
    features, photos = study.features(study.plainest), study.collection.photos[study.test_rows]
    right = {variant: study.finished[variant].test.predicted == study.truth for variant in study.ends}

    def clusters_of(rank: int) -> list[Cluster]:
        rows = np.flatnonzero(study.ranks == rank)
        return [
            Cluster(photos[rows[members]], {variant: hits[rows[members]].mean() for variant, hits in right.items()})
            for members in k_means(features[rows])
        ]

    most_tested = np.argsort(-study.tested, kind="stable")[:MOST_SPECIES]
    return {int(rank): clusters_of(rank) for rank in most_tested if study.tested[rank] >= FEWEST_PHOTOS}


def k_means(features: np.ndarray) -> list[np.ndarray]:
    """The rows of each k-means cluster: the largest cluster first, and within it the row nearest to its centre."""
    count = min(CLUSTERS, len(features) // 2, len(np.unique(features, axis=0)))
    distances = KMeans(count, n_init=10, random_state=0).fit_transform(features.astype(np.float64))
    rows = np.argsort(distances.min(1).round(6), kind="stable")
    return sorted((rows[distances.argmin(1)[rows] == cluster] for cluster in range(count)), key=len, reverse=True)


def draw_clusters(study: Study, found: dict[int, list[Cluster]], figure: Figure) -> None:
    figure.set_size_inches(10, 3.4)
    panels = figure.subplots(1, len(found), squeeze=False, sharey=True)[0]
    for axes, (rank, clusters) in zip(panels, found.items(), strict=True):
        grouped_bars(axes, {name: np.array([100 * each.accuracy[name] for each in clusters]) for name in study.ends})
        axes.set_xticks(range(len(clusters)), [f"{'ABC'[n]}: {len(each.photos):,}" for n, each in enumerate(clusters)])
        axes.set(title=study.labels[rank], xlabel="Cluster: its test photos", ylim=(0, 100))
    panels[0].set_ylabel("Test accuracy, %")
    legend(figure, panels[0])
