"""What a release stored must open in every later one. Never regenerate these files: add a migration."""

from pathlib import Path

import numpy as np
import pytest

from mineralid.models.head import run_head
from mineralid.models.plausibility import name_lead, plausibility, remoteness
from mineralid.models.saved import SavedModel
from mineralid.training.checkpoint import Checkpoint

FORMAT_1, FORMAT_2 = (Path(__file__).with_name(f"format-{number}") for number in (1, 2))


def test_a_model_of_format_1_gives_the_same_answer():
    model = SavedModel.load(FORMAT_1)
    features, logits = run_head(model.weights, np.array([4.0, 3.0]))
    assert (features.tolist(), logits.tolist()) == (pytest.approx([3, 7]), pytest.approx([3.5, 8]))
    probabilities = model.card.calibration.probabilities(logits)
    assert probabilities[0] == pytest.approx(1 / (1 + np.exp(2.25)))
    assert model.card.calibration.shortlist(probabilities).all()
    assert plausibility(model.weights, np.array([4.0, 3.0])) == 0
    assert (model.card.species, model.gallery.key(0)) == (["gold", "quartz"], bytes(range(16)).hex())


def test_a_model_of_format_2_opens_whole():
    model, fused = SavedModel.load(FORMAT_2), np.array([4.0, 3.0])
    assert run_head(model.weights, fused)[1].tolist() == pytest.approx([3.5, 8])
    assert (name_lead(model.weights, fused), remoteness(model.weights, fused)) == pytest.approx((-3, 0.25))
    assert plausibility(model.weights, fused) == pytest.approx(-29.5)
    assert model.card.synthetic


def test_a_checkpoint_of_format_1_opens_whole():
    checkpoint = Checkpoint.load(FORMAT_1 / "checkpoint.safetensors")
    assert checkpoint.network["classifier.bias"].tolist() == [0.5, 0]
    assert checkpoint.momentum["classifier.bias"].tolist() == [1, 2]
    assert checkpoint.state["centres"].tolist() == [[1, 0], [0, 1]]
    assert checkpoint.history == [{"step": "feb", "epoch": 1, "loss": 0.25}]
