import shutil
from pathlib import Path

import mlflow
import pytest

from mineralid.errors import UserError
from mineralid.tracking.outbox import Outbox
from mineralid.tracking.records import Record, collect_records, flatten
from mineralid.tracking.runs import publish
from mineralid.tracking.store import Store, serve_ui
from tests.project import Project, free_port, mlflow_server, runs_of


@pytest.fixture(autouse=True)
def forget_the_store(monkeypatch):
    """`mlflow.set_tracking_uri` also sets the variable."""
    monkeypatch.setenv("MLFLOW_TRACKING_URI", "")
    yield
    mlflow.set_tracking_uri(None)


def record(name, folder):
    figure = folder / "figure.txt"
    figure.write_text(name)
    values = {"params": {"seed": "0"}, "tags": {}, "metrics": [("macc", 0.5, 0)], "files": [(figure, "figures")]}
    return Record(name=name, fingerprint=name, **values)


@pytest.fixture(scope="module")
def empty_database(tmp_path_factory):
    store = Store(tmp_path_factory.mktemp("empty"))
    store.prepare()
    return store.database


@pytest.fixture
def project(empty_database, tmp_path):
    (tmp_path / "mlruns").mkdir()
    shutil.copy(empty_database, tmp_path / "mlruns")
    return Project(tmp_path)


def in_outbox(folder):
    return sorted(file.parent.name for file in folder.glob("mlruns/outbox/**/record.json"))


def test_settings_become_dotted_keys():
    assert flatten({"a": {"b": {"c": 1}, "d": [8, 1]}}) == {"a.b.c": "1", "a.d": "[8, 1]"}


def test_a_run_that_was_cut_off_is_replaced(project, tmp_path, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(mlflow.MlflowClient, "log_artifact", interrupt)
        publish([record("first", tmp_path)], tmp_path)
    publish([record("second", tmp_path)], tmp_path)
    assert [(run.info.run_name, run.info.status) for run in project.runs()] == [("second", "FINISHED")]


def test_runs_wait_for_a_server_that_is_down(tmp_path, monkeypatch, capsys):
    port, server = free_port(), tmp_path / "server"
    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"http://me:secret@127.0.0.1:{port}/")
    publish([record("first", tmp_path)], tmp_path)
    said = capsys.readouterr().err
    assert f"store http://127.0.0.1:{port} cannot be used" in said and "the next `dvc repro` will send" in said
    assert "secret" not in said + str(Project(tmp_path).contents("mlruns/**/*"))
    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"http://127.0.0.1:{port}")

    server.mkdir()
    monkeypatch.setenv("MLFLOW_SERVER_ENABLE_JOB_EXECUTION", "false")
    with mlflow_server(["mlflow", "server", "--workers", "1"], server, port) as address:
        publish([record("second", tmp_path)], tmp_path)
        runs = runs_of(mlflow.MlflowClient(address))
        figures = {
            run.info.run_name: mlflow.artifacts.load_text(f"{run.info.artifact_uri}/figures/figure.txt") for run in runs
        }
    assert figures == {"first": "first", "second": "second"}
    assert not in_outbox(tmp_path)
    assert not (tmp_path / "mlruns/mlflow.db").exists()


def test_a_store_takes_only_its_own_runs_and_those_that_name_none(project, tmp_path, monkeypatch, capsys):
    Outbox(tmp_path / "mlruns", "outbox").put(record("nameless", tmp_path))  # in outbox/FINGERPRINT
    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"http://127.0.0.1:{free_port()}")
    publish([record("remote", tmp_path)], tmp_path)
    monkeypatch.setenv("MLFLOW_TRACKING_URI", "")
    publish([record("local", tmp_path)], tmp_path)
    assert sorted(run.info.run_name for run in project.runs()) == ["local", "nameless"]
    assert in_outbox(tmp_path) == ["remote"]
    assert "1 runs in mlruns/outbox wait for another" in capsys.readouterr().err


@pytest.mark.parametrize("uri", ["postgresql://me:se/c@ret@host/runs", "postgresql://host/runs?password=secret"])
def test_a_stores_name_holds_no_password(uri, tmp_path, monkeypatch):
    monkeypatch.setenv("MLFLOW_TRACKING_URI", uri)
    assert Store(tmp_path).name == "postgresql://host/runs"


def test_a_damaged_store_is_named_and_a_run_waits_with_its_model(project, empty_database, trained, tmp_path, capsys):
    database, model = tmp_path / "mlruns/mlflow.db", shutil.copytree(trained.models / "feb", tmp_path / "model")
    database.write_bytes(database.read_bytes()[:50_000])
    publish([record("first", tmp_path).model_copy(update={"model": model})], tmp_path)
    assert f"store {database} cannot be used: database disk image is malformed" in capsys.readouterr().err
    (tmp_path / "dvc.yaml").touch()
    with pytest.raises(UserError, match=r"mlflow\.db cannot be used"):
        serve_ui(tmp_path, free_port())

    shutil.rmtree(model)
    shutil.copy(empty_database, database)
    publish([], tmp_path)
    [run] = project.runs()
    logged = mlflow.artifacts.download_artifacts(f"runs:/{run.info.run_id}/model", dst_path=tmp_path / "logged")
    [weights] = Path(logged).rglob("weights.safetensors")
    assert weights.read_bytes() == (trained.models / "feb/weights.safetensors").read_bytes()
    assert (run.info.status, in_outbox(tmp_path)) == ("FINISHED", [])


def test_a_run_waits_when_its_artifacts_cannot_be_written(project, tmp_path, capsys):
    (tmp_path / "mlruns/artifacts").touch()
    publish([record("first", tmp_path)], tmp_path)
    assert "mlflow.db cannot be used" in capsys.readouterr().err
    assert in_outbox(tmp_path) == ["first"]
    (tmp_path / "mlruns/artifacts").unlink()
    publish([], tmp_path)
    assert [run.info.status for run in project.runs()] == ["FINISHED"]


def test_a_run_waits_when_there_is_no_room_for_a_new_store(tmp_path):
    script = """
import pathlib, sys
from mineralid.tracking.runs import Record, publish
publish([Record.model_validate_json(sys.argv[1])], pathlib.Path())
"""
    first = record("first", tmp_path).model_dump_json()
    said = Project(tmp_path).python_on_a_full_disk(20_000, "-c", script, first, succeeds=True)
    assert "mlflow.db cannot be used" in said
    assert in_outbox(tmp_path) == ["first"]
    assert not list(tmp_path.glob("mlruns/*.db*"))


def test_a_run_has_the_settings_that_chose_its_photos(project, trained, tiny_settings, tiny_timm, tmp_path):
    species = [f"species {number}" for number in range(1000)]  # longer than a value may be
    changes = {"data.aliases": {"Monazite-(Ce)": "a/b"}, "data.species": species, "data.min_count": 2}
    [full] = collect_records(tiny_settings(changes | {"variants": ["feb"]}), trained, tmp_path)
    publish([full.model_copy(update={"model": None})], tmp_path)
    params = project.runs()[0].data.params
    assert params["data.aliases"] == "{'Monazite-(Ce)': 'a/b'}"
    assert params["data.species"].startswith("['species 0', ")
    assert (params["data.min_count"], params["dedup.backbone"]) == ("2", str(tiny_timm))
