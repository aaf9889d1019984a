"""Which figures there are, and what each needs. They go to MLflow, so none holds a photo."""

from collections.abc import Iterator
from functools import partial

from matplotlib.figure import Figure

from mineralid.plotting import Draw, draw_confusions
from mineralid.report import by_species, by_variant, maps
from mineralid.report.clusters import Cluster, draw_clusters
from mineralid.report.study import Study
from mineralid.variants import uses

Plate = tuple[str, str, Draw]  # the file's name, the title, and how to draw it


def comparisons(study: Study, clusters: dict[int, list[Cluster]]) -> Iterator[Plate]:
    """Numbered as in the first paper. One that lacks its variants or its test photos is left out."""
    yield "curves", "Training curves", partial(by_variant.draw_curves, study)
    yield "fig08-distribution", "Fig. 8. Photos of each species", partial(by_species.draw_distribution, study)
    yield from _of_classifiers(study)
    if clusters:
        yield "fig05-clusters", "Fig. 5. Clusters within a species", partial(draw_clusters, study, clusters)
    if len(study.truth):
        yield from _of_answers(study)
    if len(study.truth) >= maps.FEWEST_PHOTOS:
        yield from _of_features(study)


def of_each_variant(study: Study) -> Iterator[Plate]:
    for variant in study.variants if len(study.truth) else ():
        yield f"{variant}/confusion", "Confusion matrix", partial(_draw_confusions, study, [variant])


def _of_classifiers(study: Study) -> Iterator[Plate]:
    draw = partial(by_species.draw_norms, study)
    yield "fig06-norms", "Fig. 6. Classifier norms before cRT", partial(draw, study.fullest, ["cfl"])
    if retrained := [variant for variant in study.variants if uses(variant, "crt")]:
        yield "fig15-norms", "Fig. 15. Classifier norms and cRT", partial(draw, retrained[0], ["cfl", "crt"])


def _of_answers(study: Study) -> Iterator[Plate]:
    yield "fig09-tiers", "Fig. 9. Head, medium and tail", partial(by_variant.draw_tiers, study)
    yield "fig10-species", "Fig. 10. Accuracy of each species", partial(by_species.draw_recall, study, study.ends)
    yield "fig11-confusion", "Fig. 11. Confusion matrices", partial(_draw_confusions, study, study.ends)
    if pair := study.pair("feb"):
        yield "fig13-logits", "Fig. 13. What FEB does to the logits", partial(by_species.draw_logit_gains, study, pair)


def _of_features(study: Study) -> Iterator[Plate]:
    draw = maps.Maps(study).draw
    yield "fig12-tsne", "Fig. 12. t-SNE of the test photos", partial(draw, study.ends)
    if pair := study.pair("cfl"):
        yield "fig14-tsne", "Fig. 14. t-SNE without and with CFL", partial(draw, pair)


def _draw_confusions(study: Study, variants: list[str], figure: Figure) -> None:
    draw_confusions(figure, {variant: study.confusion(variant) for variant in variants}, study.labels)
