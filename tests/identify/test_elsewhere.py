"""The MLflow model and the ONNX export."""

import base64
import io
import json
import os
import signal
import socket
import subprocess
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import httpx
import numpy as np
import onnxruntime
import pandas as pd
import pytest
from PIL import Image

from mineralid import Identifier, UserError
from mineralid.data.photos import normalise
from mineralid.identify.export import export
from mineralid.models.saved import SavedModel
from mineralid.models.view import View
from mineralid.variants import FULL
from tests import tiny
from tests.identify.helpers import assert_agree, reported, wait_until


@pytest.fixture(scope="module")
def logged(model, tmp_path_factory):
    """The folder of the model, as a run logged it."""
    import mlflow

    from mineralid.tracking.model import log_model

    folder = tmp_path_factory.mktemp("mlflow")
    mlflow.set_tracking_uri(f"sqlite:///{folder}/mlflow.db")
    with mlflow.start_run(experiment_id=mlflow.create_experiment("test", folder.as_uri())) as run:
        log_model(model)
    yield Path(mlflow.artifacts.download_artifacts(f"runs:/{run.info.run_id}/model", dst_path=folder / "copy"))
    mlflow.set_tracking_uri(None)


def test_the_mlflow_model_holds_code_and_a_signature_but_no_pickle_or_backbone(logged):
    from mlflow.models import Model

    assert Model.load(logged).signature.inputs.input_names() == ["photo", "hardness"]
    assert "mineralid" not in (logged / "requirements.txt").read_text()
    assert (logged / "code/mineralid/identify/hardness.csv").is_file()
    assert {path.name for path in (logged / "data").rglob("*.*")} == {"model.json", "weights.safetensors"}
    assert not list(logged.rglob("*.pkl"))


def test_the_loaded_mlflow_model_agrees_with_the_report(logged, test_photos, expected, identifier, monkeypatch):
    import mlflow

    monkeypatch.syspath_prepend(logged / "code")  # MLflow does the same, and this way it is undone.
    model, photos = mlflow.pyfunc.load_model(str(logged)), [photo.read_bytes() for photo in test_photos]
    answers = model.predict(pd.DataFrame({"photo": photos}))
    assert_agree(zip(answers.species, answers.probability, strict=True), expected)

    mixed = model.predict(pd.DataFrame({"photo": [b"text", photos[-1], photos[-1]], "hardness": [None, 2.0, 70.0]}))
    assert list(mixed.error != "") == [True, False, True]
    assert mixed.probability[1] == identifier.identify(photos[-1], hardness=2).probability


def test_mlflow_serving_agrees_with_the_report(logged, test_photos, expected, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = ["mlflow", "models", "serve", "-m", logged, "--env-manager", "local", "--port", str(port)]
    client = httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=60, trust_env=False)

    def ready():
        assert process.poll() is None
        with suppress(httpx.ConnectError):
            return client.get("/ping").is_success

    with subprocess.Popen(command, cwd=tmp_path, start_new_session=True) as process, client:
        try:
            wait_until(ready)
            records = [{"photo": base64.b64encode(photo.read_bytes()).decode()} for photo in test_photos]
            answers = client.post("/invocations", json={"dataframe_records": records}).json()["predictions"]
        finally:
            os.killpg(process.pid, signal.SIGTERM)
    assert_agree([(each["species"], each["probability"]) for each in answers], expected)


def preprocess(path, settings):
    """The steps of `preprocessing.json` for a plain RGB photo, with nothing but Pillow."""
    image, stored = Image.open(path), io.BytesIO()
    scale = min(1, settings["short_side"] / min(image.size), settings["long_side"] / max(image.size))
    size = round(image.width * scale), round(image.height * scale)
    image.draft(None, size)
    image.resize(size, Image.Resampling.BICUBIC, reducing_gap=2).save(stored, "JPEG", quality=95, subsampling=0)
    image = Image.open(stored)
    side = round(min(image.size) * settings["crop"])
    left, top = (image.width - side) // 2, (image.height - side) // 2
    return image.crop((left, top, left + side, top + side)).resize([settings["size"]] * 2, Image.Resampling.BICUBIC)


def assert_export_agrees(workspace, source, out):
    expected, identifier = reported(workspace), Identifier(workspace.models / FULL)
    export(workspace.models / FULL, out)
    labels, settings = (json.loads((out / name).read_text()) for name in ("labels.json", "preprocessing.json"))
    photos = [source / name for name in expected]
    session = onnxruntime.InferenceSession(out / "model.onnx")
    outputs = [session.run(None, {"pixels": np.array(preprocess(photo, settings))[None]}) for photo in photos]
    probabilities, shortlist, unknown = map(np.concatenate, zip(*outputs, strict=True))
    assert_agree([(labels[row.argmax()], row.max()) for row in probabilities], expected)

    answers = list(identifier.identify_each(photos))
    assert_agree([(each.species, each.probability) for each in answers], expected)
    assert [set(np.array(labels)[row]) for row in shortlist] == [set(each.shortlist) for each in answers]
    assert unknown.tolist() == [each.unknown for each in answers]
    assert identifier.explain(photos[0]).heat_map.size == (96, 72)


def test_onnx_agrees_with_the_report_and_overwrites_nothing(trained, model, tiny_photos, tmp_path):
    assert_export_agrees(trained, tiny_photos, tmp_path)
    with pytest.raises(UserError, match="already exists"):
        export(model, tmp_path)

    large, settings = tmp_path / "large.jpg", json.loads((tmp_path / "preprocessing.json").read_text())
    Image.open(tiny_photos / "quartz/00.jpg").resize((1500, 1100)).save(large)
    assert np.array_equal(preprocess(large, settings), View(size=tiny.SIZE)(normalise(large)))


@pytest.mark.parametrize("reason", [None, "stem.rivals", "stem.reach"])
def test_an_implausible_photo_is_none_of_these_in_python_and_onnx(reason, model, tiny_photos, tmp_path):
    saved, photo = SavedModel.load(model), tiny_photos / "quartz/00.jpg"
    every_way = 1000 * np.eye(len(saved.weights["stem.names"]), dtype=np.float32)
    against = {"stem.rivals": np.hstack([every_way, -every_way]), "stem.reach": np.array(0.1, np.float32)}
    neutral = {"stem.rivals": saved.weights["stem.names"], "stem.reach": np.array(np.inf, np.float32)}
    calibration = saved.card.calibration.model_copy(update={"least_familiarity": -20})
    card = saved.card.model_copy(update={"calibration": calibration})
    weights = saved.weights | neutral | ({reason: against[reason]} if reason else {})
    replace(saved, card=card, weights=weights).save(tmp_path)

    export(tmp_path, tmp_path)
    pixels = View(size=tiny.SIZE)(normalise(photo))[None]
    [exported] = onnxruntime.InferenceSession(tmp_path / "model.onnx").run(["unknown"], {"pixels": pixels})
    assert Identifier(tmp_path).identify(photo).unknown == exported.item() == bool(reason)


@pytest.mark.parametrize("changes", [{"recipe": "paper"}, {"recipe": "adapt"}, {"precision": "float32"}], ids=str)
def test_other_kinds_of_model_identify_explain_and_export(changes, tiny_settings, tiny_photos, tmp_path):
    workspace = tiny.run_stages(tiny_settings(changes | {"variants": [FULL]}), tmp_path)
    assert_export_agrees(workspace, tiny_photos, tmp_path / "export")
