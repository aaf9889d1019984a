import numpy as np
import pytest

from mineralid.models.plausibility import name_lead
from mineralid.training.naming import fit_names

QUARTZ, PYRITE, AMETHYST, GALENA = MINERALS = np.eye(4)
NAMES = np.stack([QUARTZ, PYRITE], axis=1)
LABELS = np.repeat([0, 1], 10)


def photos(amethysts=0):
    looks = np.repeat([AMETHYST + 0.8 * QUARTZ, QUARTZ, PYRITE], [amethysts, 10 - amethysts, 10], axis=0)
    return looks + np.random.default_rng(0).normal(0, 0.01, looks.shape)


def test_a_photo_that_suits_another_mineral_s_name_loses_its_lead():
    weights = fit_names(photos(), LABELS, NAMES, MINERALS[2:].T)
    assert name_lead(weights, QUARTZ) > 10 > -10 > name_lead(weights, GALENA)


@pytest.mark.parametrize(("amethysts", "is_rival"), [(1, True), (3, False)])
def test_a_variety_that_the_training_photos_show_is_no_rival(amethysts, is_rival):
    weights = fit_names(photos(amethysts), LABELS, NAMES, MINERALS[2:].T)
    assert (name_lead(weights, AMETHYST + 0.8 * QUARTZ) < 0) == is_rival
    assert name_lead(weights, GALENA) < 0


def test_misleading_names_give_no_prior_and_no_lead():
    weights = fit_names(photos(), LABELS, NAMES[:, ::-1], MINERALS.T)
    assert not weights["stem.names"].any()
    assert not name_lead(weights, MINERALS).any()


def test_with_no_rival_left_every_lead_is_nothing():
    weights = fit_names(photos(3), LABELS, NAMES, AMETHYST[:, None])
    assert not name_lead(weights, MINERALS).any()
