import shutil
import subprocess
import sys
import tomllib

import pytest
from ruamel.yaml import YAML

from mineralid import UserError, project
from mineralid.config import TEMPLATE, load
from tests.identify.helpers import run


def git(folder, *arguments):
    return subprocess.check_output(["git", *arguments], cwd=folder, text=True)


def test_the_wheel_carries_what_init_copies():
    wheel = tomllib.loads((TEMPLATE / "pyproject.toml").read_text())["tool"]["hatch"]["build"]["targets"]["wheel"]
    assert wheel["force-include"] == {name: f"mineralid/template/{name}" for name in project.FILES}


def test_a_new_project_is_committed_and_has_all_that_its_stages_need(tmp_path):
    folder = tmp_path / "mes pierres 石"
    assert run("init", folder).returncode == 0
    assert git(folder, "status", "--porcelain") == ""
    assert {"dvc.yaml", ".dvc/config", "mlflow.db", "mlruns/.gitkeep"} <= set(git(folder, "ls-files").split())
    assert (folder / "dvc.yaml").read_bytes() == (TEMPLATE / "dvc.yaml").read_bytes()
    assert (folder / "mlflow.db").resolve() == folder / "mlruns/mlflow.db"

    stages = [stage.get("do", stage) for stage in YAML().load(folder / "dvc.yaml")["stages"].values()]
    code = {dep for stage in stages for dep in stage["deps"] if dep.startswith(("src/", "stages/"))}
    assert code
    assert [dep for dep in code if not (folder / dep).exists()] == []

    script = "import stages, mineralid.config as config; print(config.TEMPLATE)"
    assert subprocess.check_output([sys.executable, "-c", script], cwd=folder, text=True).strip() == str(folder)
    subprocess.run(["dvc", "repro", "scan"], cwd=folder, check=True)
    assert "quartz" in (folder / "work/listing.jsonl").read_text()


def test_the_hash_of_a_checkout_that_has_run_is_left_behind(tmp_path, monkeypatch):
    project.init(tmp_path / "used")
    clean = (tmp_path / "used/data.dvc").read_text()
    hashed = clean.replace("- hash: md5\n", "- hash: md5\n  md5: 0123.dir\n  size: 5\n  nfiles: 2\n") + "md5: abcd\n"
    (tmp_path / "used/data.dvc").write_text(hashed)
    monkeypatch.setattr(project, "TEMPLATE", tmp_path / "used")
    project.init(tmp_path / "new")
    assert (tmp_path / "new/data.dvc").read_text() == clean != hashed


def test_a_source_outside_the_project_is_found_from_inside_it(tiny_photos, tmp_path):
    assert run("init", tmp_path, "--source", tiny_photos.name, cwd=tiny_photos.parent).returncode == 0
    assert load(tmp_path / "params.yaml") == load(overrides={"data.source": str(tiny_photos)})
    assert "# weight of the centre loss" in (tmp_path / "params.yaml").read_text()


def test_the_users_own_files_are_neither_changed_nor_committed(tiny_photos, tmp_path):
    shutil.copytree(tiny_photos, tmp_path / "data/mine")
    project.init(tmp_path, tmp_path / "data/mine")
    assert load(tmp_path / "params.yaml").data.source == "data/mine"
    assert git(tmp_path, "ls-files", "data") == ""
    assert (tmp_path / "data/mine").is_dir()


def test_an_existing_history_is_left_alone(tmp_path):
    git(tmp_path, "init", "--quiet")
    project.init(tmp_path)
    assert (tmp_path / "dvc.yaml").is_file()
    assert git(tmp_path, "rev-list", "--all") == git(tmp_path, "ls-files") == ""


@pytest.mark.parametrize("name", ["params.yaml", ".gitignore", "stages/mine.py", "reports/thesis.txt", "src"])
def test_init_writes_nothing_if_a_file_is_in_the_way(name, tmp_path):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text("mine")
    before = set(tmp_path.rglob("*"))
    with pytest.raises(UserError, match="already exists"):
        project.init(tmp_path)
    assert set(tmp_path.rglob("*")) == before
    assert (tmp_path / name).read_text() == "mine"


@pytest.mark.parametrize("source", ["data", "sample"])
def test_a_source_that_would_hold_the_sample_is_refused_before_anything_is_written(source, tmp_path):
    (tmp_path / source / "gold").mkdir(parents=True)
    with pytest.raises(UserError, match="such as data/photos"):
        project.init(tmp_path, tmp_path / source)
    assert sorted(tmp_path.rglob("*")) == [tmp_path / source, tmp_path / source / "gold"]


@pytest.mark.parametrize("source", ["data", ".", ".."])
def test_the_scan_refuses_a_source_that_holds_the_pipelines_outputs(source, tmp_path):
    project.init(tmp_path)
    params = tmp_path / "params.yaml"
    params.write_text(params.read_text().replace("source: data/sample", f"source: {source}"))
    done = subprocess.run([sys.executable, "-m", "stages.scan"], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode and "such as data/photos" in done.stderr
    assert not (tmp_path / "work").exists()


def test_a_source_that_is_missing_or_would_be_written_to_is_refused(tmp_path):
    with pytest.raises(UserError, match="does not exist"):
        project.init(tmp_path / "new", tmp_path / "absent")
    with pytest.raises(UserError, match="inside the source"):
        project.init(tmp_path / "new", tmp_path)
    assert list(tmp_path.iterdir()) == []
