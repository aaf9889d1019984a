import shutil

import numpy as np
import pandas as pd
import pytest
import torch
from PIL import Image
from torch import nn

from mineralid.data.store import PhotoStore
from mineralid.files import read_json
from mineralid.fusion import networks, stage
from mineralid.fusion.features import layer_features
from mineralid.fusion.stage import PAIRS, fusion_stage
from mineralid.report.page import write_report
from mineralid.training.collection import Collection
from mineralid.workspace import Workspace


@pytest.fixture(autouse=True)
def passes(monkeypatch, tmp_path):
    """Puts a small network that sees only colour in AlexNet's place, and lists the photos that go through it."""
    torch.manual_seed(0)
    layers = [nn.Linear(3, 4096), nn.Linear(4096, 4096), nn.Linear(4096, 1000)]
    network, seen = networks.Network(nn.AdaptiveAvgPool2d(1), layers), []
    network.register_forward_pre_hook(lambda _, inputs: seen.extend(inputs[0]))
    monkeypatch.setattr(networks, "load", lambda _: network)
    monkeypatch.setenv("MINERALID_CACHE", str(tmp_path / "cache"))
    return seen


@pytest.fixture
def workspace(trained, tmp_path):
    return Workspace(shutil.copytree(trained.root, tmp_path / "project"))


def relabel(workspace, old, new):
    pd.read_parquet(workspace.table).replace({"split": {old: new}}).to_parquet(workspace.table)


def test_one_pass_gives_three_models_that_reach_the_report(workspace, passes, tiny_settings):
    fusion_stage("alexnet", 0, workspace, "data/sample")
    folder, collection = workspace.reports / "fusion/alexnet", Collection.load(workspace)
    scores, long_tail = read_json(folder.with_suffix(".json")), read_json(folder / "long_tail.json")
    predictions = pd.read_csv(folder / "predictions.csv")

    assert len(passes) == len(collection.photos)
    assert list(scores) == list(long_tail) == list(PAIRS)
    assert "'=SUM(A1)" in set(predictions["label"])
    for pair, rows in predictions.groupby("pair"):
        right = rows["label"] == rows["predicted"]
        assert len(rows) == len(collection.rows("test"))
        assert long_tail[pair]["top1"] == pytest.approx(right.mean()) and right.mean() > 0.6
        assert scores[pair]["accuracy"] == pytest.approx(right.groupby(rows["label"]).mean().mean())
        assert scores[pair]["f1"] == pytest.approx(long_tail[pair]["macro_f1"])
        with Image.open(folder / f"{pair}.png") as picture:
            assert "synthetic" in picture.text["Title"]

    write_report(tiny_settings({"fusion.backbones": ["alexnet"], "variants": ["baseline"]}), workspace)
    section = (workspace.reports / "index.html").read_text().split('id="fusion"')[1]
    assert f"{scores['fc6+fc8']['kappa']:.3f}" in section and section.count("<img") == 3


@pytest.mark.parametrize(("thinned", "learned"), [(False, {"train", "val"}), (True, {"train"})])
def test_validation_photos_are_learned_unless_the_set_was_thinned(workspace, monkeypatch, thinned, learned):
    table, given = pd.read_parquet(workspace.table), []
    table.loc[table.query("split == 'train'").index[: int(thinned)], "split"] = "unused"
    table.to_parquet(workspace.table)
    monkeypatch.setattr(stage, "save_figure", lambda *_: None)
    monkeypatch.setattr(stage, "margins", lambda _, __, train, test, ___: given.extend(train) or np.eye(4)[test % 4])
    fusion_stage("alexnet", 0, workspace, "minerals")
    assert set(Collection.load(workspace).parts[given]) == learned


def test_no_test_photo_gives_nulls(workspace):
    relabel(workspace, "test", "train")
    fusion_stage("alexnet", 0, workspace, "minerals")
    for name in ("alexnet.json", "alexnet/long_tail.json"):
        assert set(read_json(workspace.reports / "fusion" / name)["fc6+fc7"].values()) == {None}


def test_features_are_cached_by_photo_and_weights_and_depend_on_no_other_photo(trained, passes, monkeypatch):
    store = PhotoStore(trained.store)
    together = layer_features("alexnet", store, np.arange(3))
    layer_features("alexnet", store, np.arange(4))
    assert len(passes) == 4
    monkeypatch.setattr(networks, "revision", lambda _: "other weights")
    alone = layer_features("alexnet", store, np.array([2]))
    assert len(passes) == 5
    assert all(np.array_equal(alone[layer][0], together[layer][2]) for layer in together)
