from functools import partial

import numpy as np
import pytest

from mineralid.plotting import caveat, confusion, draw_confusions, save_figure, species_labels
from mineralid.report.by_species import logit_gains
from mineralid.report.clusters import k_means
from mineralid.report.maps import evenly, flatten
from mineralid.report.study import Study


@pytest.mark.parametrize(
    ("source", "synthetic"),
    [("data/sample", True), ("./data/sample/", True), ("/a/data/sample", True), ("mydata/sample", False)],
)
def test_only_the_embedded_sample_is_called_synthetic(source, synthetic):
    assert bool(caveat(source)) == synthetic


def test_confusion_has_true_species_in_rows_and_the_commonest_first():
    assert confusion(np.array([0, 1, 1, 1]), np.array([1, 1, 1, 1]), np.array([1, 0])).tolist() == [[3, 0], [1, 0]]


@pytest.mark.filterwarnings("error")
def test_any_name_is_drawn_without_a_warning(tmp_path, caplog):
    names = ["a/b", r"$\x{$", "<b>", "石英", "हीरा", "two\nlines", "long " * 60]
    labels = species_labels(names, np.arange(len(names)))
    save_figure(tmp_path / "a.png", partial(draw_confusions, matrices={"": np.eye(7, dtype=int)}, labels=labels), "T")
    assert labels[3] == "4. 石英" and labels[5] == "6. two lines" and len(labels[6]) < 30
    assert (tmp_path / "a.png").exists() and not caplog.records


def test_logit_gains_by_hand():
    gains = np.array([[1.0, 0, 3], [3, 0, 3], [2, 6, 0]])
    own, everyone = logit_gains(np.ones((3, 3)), 1 + gains, np.array([0, 0, 1])).values()
    np.testing.assert_equal(own, [2, 6, np.nan])
    assert everyone.tolist() == [2, 2, 2]


def test_clusters_come_largest_first_with_the_typical_photo_in_front():
    features = np.array([[50.0], [0], [1], [3], [4], [20], [21], [23], [2.1]])
    found = k_means(features)
    assert [sorted(rows) for rows in found] == [[1, 2, 3, 4, 8], [5, 6, 7], [0]]
    assert [rows[0] for rows in found] == [8, 6, 0]


def test_a_subsample_keeps_the_rare_species():
    labels = np.repeat([0, 1, 2], [11_000, 1500, 3])
    assert np.bincount(labels[evenly(labels, 2001)]).tolist() == [999, 999, 3]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("features", [np.ones((4, 3)), np.arange(4.0)[:, None], np.eye(4)])
def test_the_smallest_maps(features):
    points = flatten(features)
    assert points.shape == (4, 2) and np.isfinite(points).all()


def test_a_step_is_shown_by_two_variants_that_differ_only_in_it(trained, tiny_settings):
    study = Study(tiny_settings({"variants": ["feb-cfl-crt", "baseline", "cfl-crt"]}), trained)
    assert study.ends == ["baseline", "feb-cfl-crt"]
    assert study.pair("feb") == ["cfl-crt", "feb-cfl-crt"] and study.pair("cfl") == []


def test_values_line_up_with_the_species_in_order_of_frequency(trained, tiny_settings):
    study = Study(tiny_settings(), trained)
    matrix = study.confusion("feb")
    assert study.names == ["quartz", "Monazite-(Ce)", "<b>gold", "=SUM(A1)"]
    assert matrix.sum(1).tolist() == study.tested.tolist() == np.bincount(study.ranks).tolist()
    assert matrix.sum(0).tolist() == np.bincount(study.logits("feb").argmax(1), minlength=4).tolist()
    np.testing.assert_allclose(study.recall("feb"), matrix.diagonal() / study.tested)
    weights = study.finished["crt"].model(synthetic=False).weights["classifier.weight"]
    quartz = study.collection.species.index("quartz")
    assert study.norms("crt", "crt")[0] == pytest.approx(np.linalg.norm(weights[quartz]))
