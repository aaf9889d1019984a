import math

import numpy as np
import pytest

from mineralid.fusion.metrics import eight_metrics

# 10, 5 and 5 photos; answered 9, 7 and 4 times; 15 right. Chance agreement is (90 + 35 + 20) / 400.
CONFUSION = np.array([[8, 2, 0], [0, 4, 1], [1, 1, 3]])
BY_HAND = {
    "accuracy": (8 / 10 + 4 / 5 + 3 / 5) / 3,
    "sensitivity": (8 / 10 + 4 / 5 + 3 / 5) / 3,
    "specificity": (9 / 10 + 12 / 15 + 14 / 15) / 3,
    "precision": (8 / 9 + 4 / 7 + 3 / 4) / 3,
    "fpr": (1 / 10 + 3 / 15 + 1 / 15) / 3,
    "f1": (16 / 19 + 8 / 12 + 6 / 9) / 3,
    "mcc": (300 - 145) / math.sqrt((400 - 150) * (400 - 146)),
    "kappa": (0.75 - 0.3625) / (1 - 0.3625),
}


def scores(confusion):
    return eight_metrics(*np.repeat(np.argwhere(confusion), confusion[confusion > 0], axis=0).T)


def undefined(confusion):
    return {name for name, value in scores(np.array(confusion)).items() if math.isnan(value)}


@pytest.mark.parametrize("name", BY_HAND)
def test_metric_matches_the_value_worked_out_by_hand(name):
    assert scores(CONFUSION)[name] == pytest.approx(BY_HAND[name])


def test_a_species_without_a_photo_is_left_out_of_the_means():
    found = scores(np.array([[2, 0, 0], [0, 1, 1], [0, 0, 0]]))
    assert (found["accuracy"], found["precision"], found["fpr"]) == (0.75, 1, 0)


def test_a_species_that_is_never_the_answer_has_no_precision():
    assert scores(np.array([[3, 0], [1, 0]]))["precision"] == pytest.approx((3 / 4 + 0) / 2)


@pytest.mark.filterwarnings("error")
def test_what_is_undefined_is_nan():
    assert undefined([[3, 0], [1, 0]]) == {"mcc"}
    assert undefined([[3, 0], [0, 0]]) == {"specificity", "fpr", "mcc", "kappa"}
    assert undefined([[0, 0], [0, 0]]) == set(BY_HAND)


@pytest.mark.filterwarnings("error")
def test_a_photo_or_so_of_each_of_many_species_raises_no_warning():
    assert scores(np.eye(40, dtype=int))["kappa"] == 1
