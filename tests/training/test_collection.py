import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mineralid.audit.run import prepare
from mineralid.errors import UserError
from mineralid.models.head import whiten
from mineralid.models.plausibility import remoteness
from mineralid.training.collection import Collection, hold_out
from mineralid.training.stem import NORM, fit_stem
from mineralid.workspace import Workspace
from tests import tiny


@given(st.lists(st.tuples(st.integers(0, 4), st.integers(0, 15)), min_size=1, max_size=50), st.integers(2, 5))
def test_holding_out_splits_no_group_and_loses_no_species(photos, folds):
    labels, groups = map(np.array, zip(*photos, strict=True))
    for mask in hold_out(labels, groups, folds, seed=0):
        assert not set(groups[mask]) & set(groups[~mask])
        assert set(labels[~mask]) == set(labels)


@pytest.mark.parametrize("recipe", ["frozen", "paper"])
def test_no_fit_touches_a_test_photo(recipe, trained, tiny_settings):
    collection = Collection.load(trained)
    for fit in collection.fits(tiny_settings({"recipe": recipe}).chosen, seed=0):
        assert "test" not in collection.parts[np.r_[fit.train, fit.held_out]]
        assert not set(fit.train) & set(fit.held_out)


def test_validation_photos_do_not_undo_a_thinning(tiny_settings, tmp_path):
    settings = tiny_settings({"split.imbalance": 4})
    prepare(settings, tmp_path / "work")
    collection = Collection.load(Workspace(tmp_path))
    counts = collection.counts(collection.final_fit(settings.chosen).train)
    assert counts.max() / counts.min() == pytest.approx(4, abs=0.5)


def test_one_species_is_refused_by_name(tiny_settings, tmp_path):
    prepare(tiny_settings({"data.source": str(tiny.write_photos(tmp_path / "photos", {"gold": 4}))}), tmp_path / "work")
    with pytest.raises(UserError, match="at least two, and there is only gold"):
        Collection.load(Workspace(tmp_path))


@pytest.mark.parametrize("photos", [20, 200])
def test_the_stem_gives_features_of_one_length(photos):
    fused = np.random.default_rng(0).random((photos, 40))
    assert np.linalg.norm(
        whiten(fit_stem(fused, [16, 16, 8], np.arange(photos) % 4), fused), axis=1
    ).mean() == pytest.approx(NORM, rel=1e-3)


def test_a_photo_is_remote_only_beyond_the_reach_of_the_training_photos():
    training, new = np.random.default_rng(0).normal(size=(2, 500, 40))
    stem = fit_stem(training, [16, 16, 8], np.arange(500) % 4)
    assert (remoteness(stem, new) == 0).mean() > 0.9
    assert remoteness(stem, 3 * new).min() > 0.2
    assert whiten(stem, 3 * new) == pytest.approx(whiten(stem, new), abs=0.5)  # which is why it is needed


def test_a_rare_species_that_is_unlike_the_others_is_within_reach():
    training, new = np.random.default_rng(0).normal(size=(2, 500, 40))
    labels = (np.arange(500) < 5).astype(int)
    stem = fit_stem(training + 4 * labels[:, None], [16, 16, 8], labels)
    assert (remoteness(stem, new + 4) == 0).mean() > 0.5
