"""Kills, full disks and parallel experiments, on the real pipeline."""

import json
import os
import shutil
import signal
import subprocess
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from mineralid.models.saved import read_card
from tests.project import Project
from tests.tiny import run_stages

CHANGES = {"variants": ["feb-cfl-crt"]}
# What each stage writes first. A stage is stopped as soon as that appears, so in the middle of its work.
FIRST_WRITES = [
    "work/*listing.jsonl",
    "work/store/*",
    "work/*duplicates.parquet",
    "work/*split.parquet",
    "work/features/*",
    "checkpoints/feb/*/*",
    "checkpoints/cfl-core/*/*",
    "checkpoints/crt-core/*/*",
    "models/*/*",
    "reports/figures/*",
    "mlruns/.*.db",
    "mlruns/artifacts/*",
]


def stop_when(reached, project, how, *command):
    process = subprocess.Popen(["dvc", *command], cwd=project.folder, start_new_session=True)
    while not reached():
        assert process.poll() is None, "the pipeline ended first"
        time.sleep(0.002)
    os.killpg(process.pid, how)
    process.wait()


def evaluating():
    with suppress(psutil.NoSuchProcess):
        return any("stages.evaluate" in child.cmdline() for child in psutil.Process().children(recursive=True))


def outputs(project):
    return [project.contents(f"{folder}/**/*") for folder in ("work", "checkpoints", "models", "reports")]


@pytest.fixture(scope="module")
def project(tiny_changes, tiny_photos, tmp_path_factory):
    """A project whose first run was killed or interrupted in every stage. Git ignores its photos."""
    changes = tiny_changes | CHANGES | {"data.source": "data/mine"}
    project = Project.create(tmp_path_factory.mktemp("faults") / "project", changes)
    shutil.copytree(tiny_photos, project.folder / "data/mine")
    for turn, pattern in enumerate(FIRST_WRITES):
        how = signal.SIGINT if turn % 3 == 0 else signal.SIGKILL
        stop_when(lambda pattern=pattern: any(project.folder.glob(pattern)), project, how, "repro")
    project.run("dvc", "repro")
    project.commit()
    return project


def test_kills_change_no_prediction_and_leave_no_run_open(project, tiny_settings, tmp_path):
    unbroken = run_stages(tiny_settings(CHANGES), tmp_path)
    assert project.read("reports/predictions.csv") == (unbroken.reports / "predictions.csv").read_text()
    assert [run.info.status for run in project.runs()] == ["FINISHED"]


@pytest.mark.parametrize(
    ("stage", "cause"),
    [(["embed"], ".sqlite cannot be used"), (["train", "feb"], "File too large"), (["report"], "File too large")],
    ids=["features", "checkpoints", "report"],
)
def test_a_full_disk_gets_one_error_and_spoils_nothing(stage, cause, project, tmp_path):
    (tmp_path / "graphs").symlink_to(Path(os.environ["MINERALID_CACHE"], "graphs"))  # but no features
    before = outputs(project)
    name, *arguments = stage
    said = project.python_on_a_full_disk(
        10_000, "-m", f"stages.{name}", *arguments, succeeds=False, MINERALID_CACHE=str(tmp_path)
    )
    assert said.count("Error: ") == 1 and cause in said.splitlines()[-1]
    assert outputs(project) == before


def test_queued_experiments_run_their_own_code_and_settings_and_share_one_store(project):
    code = project.folder / "src/mineralid/evaluation/evaluate.py"
    original = code.read_text()
    project.run("dvc", "exp", "run", "--queue", "--name", "zero", "-S", "cfl.gamma=0")
    code.write_text(original.replace('"chosen_tau"', '"edited"'))
    project.run("dvc", "exp", "run", "--queue", "--name", "edited", "-S", "cfl.gamma=0.01")
    code.write_text(original)
    project.run("dvc", "exp", "run", "--run-all", "--jobs", "2")

    runs = {run.data.params["cfl.gamma"]: run.data.metrics for run in project.runs()}
    assert {gamma: "edited" in metrics for gamma, metrics in runs.items()} == {
        "0.0003": False,
        "0.0": False,
        "0.01": True,
    }

    project.run("dvc", "exp", "apply", "zero")
    assert read_card(project.folder / "models/feb-cfl-crt")[0].settings["cfl"]["gamma"] == 0
    assert json.loads(project.read("reports/metrics.json"))["feb-cfl-crt"]["spread"] == runs["0.0"]["spread"]
    assert project.stages_run_by("repro") == {"scan", "track"}
    assert len(project.runs()) == 3


def test_a_rerun_that_is_killed_keeps_the_last_good_model(project):
    (project.folder / "models/notes.txt").write_text("mine")
    before = project.contents("models/**/*")
    # Not as DVC clears the stage's outputs: it then rewrites its own lock file, which a kill would leave empty.
    stop_when(evaluating, project, signal.SIGKILL, "exp", "run", "-S", "crt.tau=0.5")
    assert project.contents("models/**/*") == before != {}


def test_an_experiment_in_a_temporary_copy_finds_the_photos_and_reaches_the_store(project):
    before = project.contents("models/**/*")
    stages = project.stages_run_by("exp", "run", "--temp", "-S", "crt.tau=0.5")
    assert "evaluate" in stages and not stages & {"ingest", "embed", "feb"}
    assert [run.info.status for run in project.runs() if run.data.params["crt.tau"] == "0.5"] == ["FINISHED"]
    assert project.contents("models/**/*") == before
