"""The project's own files, read without running a stage."""

import re
import subprocess

import grimp
import pytest
from ruamel.yaml import YAML

from mineralid.variants import VARIANTS
from tests.project import ROOT

# These decide no result, or only one that a stage gets through `params` or `work/store`.
NEED_NO_DEP = {
    *("config", "errors", "files", "parallel", "progress", "section", "workspace"),
    *("data.colour", "data.photos", "data.settings", "data.store"),
    *("models.cache", "models.hardware", "models.hub", "training.settings"),
}


def imported_by(script, graph):
    ends = {"stages", "mineralid"} | {f"mineralid.{name}" for name in NEED_NO_DEP}
    found = {script}
    while new := set().union(*map(graph.find_modules_directly_imported_by, found)) - found - ends:
        found |= new
    return found


def test_every_stage_depends_on_the_code_that_it_imports():
    graph, missing = grimp.build_graph("mineralid", "stages", cache_dir=None), []
    for name, entry in YAML().load(ROOT / "dvc.yaml")["stages"].items():
        stage = entry.get("do", entry)
        deps = tuple(dep.removeprefix("src/").removesuffix(".py").replace("/", ".") + "." for dep in stage["deps"])
        modules = () if stage.get("always_changed") else imported_by(stage["cmd"].split()[2], graph)
        missing += [(name, module) for module in modules if not f"{module}.".startswith(deps)]
    assert missing == []


def test_dvc_sees_the_model_of_every_variant():
    assert re.findall(r"!/models/(.+)", (ROOT / ".dvcignore").read_text()) == list(VARIANTS)


@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="not a checkout")
def test_git_ignores_photos_and_what_the_manuals_commands_write():
    manual = "".join(page.read_text() for page in ROOT.glob("docs/*.md"))
    folders = ["data/mine", "dvc_plots", *re.findall(r"^    mineralid .*--out (\w+)", manual, re.MULTILINE)]
    paths = [*re.findall(r"--explain ([a-z]+\.html)", manual), *(f"{folder}/a" for folder in folders)]
    assert subprocess.check_output(["git", "check-ignore", *paths], cwd=ROOT, text=True).split() == paths


def test_the_manual_turns_telemetry_off_before_it_starts_mlflow():
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        before, *after = re.split(r"import mlflow|mlflow (?:ui|models|server)", page.read_text())
        assert not after or "MLFLOW_DISABLE_TELEMETRY=true" in before, page
