"""The pipeline through real DVC and MLflow, on tiny backbones. The tests share one project, and run in order."""

import json
import re
import shutil
import subprocess

import httpx
import pandas as pd
import pytest
from playwright.sync_api import expect
from ruamel.yaml import YAML

from mineralid.models.saved import SavedModel
from mineralid.variants import VARIANTS
from tests.project import ROOT, Project, free_port, mlflow_server

ALWAYS = {"scan", "track"}


@pytest.fixture(scope="module")
def project(tiny_changes, tmp_path_factory):
    project = Project.create(tmp_path_factory.mktemp("pipeline") / "mon projet? 石", tiny_changes)
    (project.folder / "data").mkdir(exist_ok=True)
    (project.folder / "data/notes.txt").write_text("mine")
    project.run("dvc", "repro")
    project.commit()
    return project


def committed(name):
    return subprocess.run(["git", "show", f"HEAD:{name}"], cwd=ROOT, capture_output=True, text=True).stdout


@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="not a checkout")
def test_the_repository_ships_no_lock_and_a_sample_that_fetches_itself():
    assert not committed("dvc.lock")
    assert YAML(typ="safe").load(committed("data.dvc"))["outs"] == [{"hash": "md5", "path": "data/sample"}]


def test_the_sample_arrives_and_nothing_else_under_data_is_touched(project):
    assert len(list(project.folder.glob("data/sample/*/*"))) == len(list(ROOT.glob("sample/photos/*/*"))) > 250
    assert project.read("data/notes.txt") == "mine"


def test_mlflow_has_each_variant_with_its_settings_curves_and_figures(project):
    metrics, runs = json.loads(project.read("reports/metrics.json")), project.runs()
    assert sorted(run.data.tags["variant"] for run in runs) == sorted(VARIANTS)
    for run in runs:
        variant = run.data.tags["variant"]
        assert run.data.metrics["macc"] == metrics[variant]["macc"]
        assert run.data.params.get("cfl.gamma") == ("0.0003" if "cfl" in variant else None)
        assert {"data.fingerprint", "mlflow.source.git.commit"} <= set(run.data.tags)
        assert len(project.mlflow().get_metric_history(run.info.run_id, "loss")) == (7 if "crt" in variant else 5)
        assert project.mlflow().list_artifacts(run.info.run_id, "figures")


def test_dvc_shows_metrics_and_plots(project):
    assert "macro_f1" in project.run("dvc", "metrics", "show")
    plots = json.loads(project.run("dvc", "plots", "show", "--json"))
    assert len(plots["data"]) == 4
    assert not plots.get("errors")


def test_a_second_repro_does_nothing(project):
    assert project.stages_run_by("repro") == ALWAYS
    assert len(project.runs()) == 8


def test_a_misspelt_key_is_named_before_any_work(project):
    params = project.read("params.yaml")
    (project.folder / "params.yaml").write_text(params.replace("center_lr", "centre_lr"))
    output = project.run("dvc", "repro", succeeds=False)
    (project.folder / "params.yaml").write_text(params)
    assert "cfl.centre_lr is not a setting" in output
    assert output.count("Running stage") == 1
    assert "Traceback" not in output


def test_a_new_gamma_retrains_only_the_cfl_variants_and_keeps_the_users_files(project):
    best = shutil.copytree(project.folder / "models/feb-cfl-crt", project.folder / "models/my-best")
    notes = ["models/notes.txt", "reports/notes.txt"]
    for name in notes:
        (project.folder / name).write_text("mine")
    stages = project.stages_run_by("exp", "run", "-S", "cfl.gamma=0.00003")
    assert [project.read(name) for name in notes] == ["mine"] * 2
    assert SavedModel.load(best).card.settings["cfl"]["gamma"] == 0.0003
    assert stages == ALWAYS | {"cfl@core", "crt@core", "evaluate", "report"}
    new = [run.data.tags["variant"] for run in project.runs() if run.data.params.get("cfl.gamma") == "3e-05"]
    assert sorted(new) == sorted(variant for variant in VARIANTS if "cfl" in variant)
    assert len(project.runs()) == 12


def test_editing_a_figure_retrains_nothing(project):
    with (project.folder / "src/mineralid/report/figures.py").open("a") as code:
        code.write("# edited\n")
    assert project.stages_run_by("repro") == ALWAYS | {"report"}
    assert len(project.runs()) == 12


def test_a_moved_project_shows_its_runs_and_artifacts_in_the_ui(project, browser, tmp_path):
    moved, run = tmp_path / "moved", project.runs()[0]
    figure = project.mlflow().list_artifacts(run.info.run_id, "figures")[0].path
    project.folder.rename(moved)
    try:
        with mlflow_server(["mineralid", "ui"], moved, free_port()) as address:
            where = {"run_uuid": run.info.run_id, "path": figure}
            assert httpx.get(f"{address}/get-artifact", params=where, trust_env=False).content.startswith(b"\x89PNG")
            page = browser.new_page()
            page.route(lambda url: not url.startswith(address), lambda route: route.abort())
            page.goto(f"{address}/#/experiments/{run.info.experiment_id}/runs")
            expect(page.get_by_role("link", name="feb-cfl-crt", exact=True)).to_have_count(2, timeout=120_000)
    finally:
        moved.rename(project.folder)


def test_a_clone_without_a_remote_gets_the_sample_back_as_the_manual_says(project, tmp_path):
    project.run("git", "clone", ".", tmp_path / "clone")
    clone = Project(tmp_path / "clone")
    assert "missing data 'source': data/sample" in clone.run("dvc", "repro", "scan", succeeds=False)
    clone.run("dvc", "update", "data.dvc")
    assert clone.stages_run_by("repro", "scan") == {"scan"}


def test_after_push_and_pull_a_clone_identifies_and_retrains_nothing(project, tiny_photos, tmp_path):
    project.run("dvc", "remote", "add", "--default", "storage", tmp_path / "storage")
    (project.folder / "specimen.jpg").touch()
    project.run("sh", "-c", re.search(r"git add .*", (ROOT / "docs/experiments.md").read_text())[0])
    assert project.run("git", "status", "--porcelain") == "?? specimen.jpg\n"
    project.run("dvc", "push")
    project.run("git", "clone", ".", tmp_path / "clone")
    clone = Project(tmp_path / "clone")
    clone.run("dvc", "pull")
    expected = pd.read_csv(clone.folder / "reports/predictions.csv").query("label == 'quartz'").iloc[-1]
    answer = clone.run("mineralid", "identify", tiny_photos / expected.source, "--top", "1", "--format", "csv")
    assert f",1,{expected.predicted}," in answer
    assert clone.stages_run_by("repro") == ALWAYS
    shutil.rmtree(clone.folder)
