import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from PIL import Image

from mineralid.errors import UserError
from mineralid.files import read_json
from mineralid.report.page import write_report
from mineralid.workspace import Workspace
from tests import tiny

ALWAYS = {"curves", "fig06-norms", "fig08-distribution"}
TESTED = {"fig05-clusters", "fig09-tiers", "fig10-species", "fig11-confusion", "fig12-tsne"}
PAIRED = {"fig13-logits", "fig14-tsne", "fig15-norms"}


def copy_of(workspace, root):
    return Workspace(shutil.copytree(workspace.root, root / "project"))


def comparisons(workspace):
    return {path.stem for path in workspace.reports.glob("figures/*.png")}


def titles(workspace):
    def title(path):
        with Image.open(path) as picture:
            return picture.text["Title"]

    return [title(path) for path in workspace.reports.glob("figures/**/*.png")]


def contents(workspace):
    files = (path for path in workspace.reports.rglob("*") if path.is_file())
    return {path.relative_to(workspace.reports): path.read_bytes() for path in files}


@pytest.fixture(scope="module")
def reported(trained, tiny_settings, tmp_path_factory):
    workspace = copy_of(trained, tmp_path_factory.mktemp("report"))
    write_report(tiny_settings({"data.source": "/a/project/data/sample"}), workspace)
    return workspace


def test_every_figure_is_drawn_and_says_that_the_sample_is_synthetic(reported):
    metrics = read_json(reported.reports / "metrics.json")
    assert comparisons(reported) == ALWAYS | TESTED | PAIRED
    assert {path.parent.name for path in reported.reports.glob("figures/*/confusion.png")} == set(metrics)
    assert all("synthetic" in title for title in titles(reported))
    assert "Synthetic sample" in (reported.reports / "index.html").read_text()


def test_the_tables_have_the_papers_rows_and_the_measured_values(reported):
    metrics = read_json(reported.reports / "metrics.json")
    two, three = (pd.read_csv(reported.reports / f"figures/table{number}.csv", index_col=0) for number in (2, 3))
    assert list(two.index) == ["baseline", "feb", "cfl", "crt", "feb-cfl-crt"]
    assert list(three.index) == ["baseline", "feb-cfl", "feb-crt", "cfl-crt", "feb-cfl-crt"]
    assert three.loc["feb-crt", ["feb", "cfl", "crt"]].tolist() == [True, False, True]
    for name in ("macc", "head_low", "cwasd_high"):
        assert two.loc["feb", name] == pytest.approx(metrics["feb"][name], abs=1e-6)


def test_the_page_needs_no_other_file_and_keeps_names_as_text(reported, browser):
    page, requests = browser.new_page(), []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(address := (reported.reports / "index.html").as_uri())
    test, validation = (read_json(reported.reports / name)["baseline"] for name in ("metrics.json", "validation.json"))

    assert [url for url in requests if not url.startswith("data:")] == [address]
    assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
    assert page.locator("a[href='audit.html']").count() == 1 and page.locator(".cluster img").count() >= 4
    assert "3. <b>gold" in page.inner_text("#by-species")
    assert page.locator("#table2 td span").nth(3).inner_text() == f"{100 * test['macc']:.1f}"
    assert page.locator("#validation-scores td span").nth(3).inner_text() == f"{100 * validation['macc']:.1f}"


def test_one_variant_gives_the_same_bytes_anywhere_and_its_figures_read_no_photo(reported, tiny_settings, tmp_path):
    first, second = copy_of(reported, tmp_path / "one"), copy_of(reported, tmp_path / "two")
    for workspace in (first, second):
        write_report(tiny_settings({"variants": ["feb"]}), workspace)
    assert contents(first) == contents(second)
    assert comparisons(first) == ALWAYS | TESTED
    assert not (first.reports / "figures/baseline").exists()
    assert not any("synthetic" in title for title in titles(first))
    assert "Fig. 13 is left out" in (first.reports / "index.html").read_text()

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("mineralid.data.store.PhotoStore.image", lambda *_: Image.new("RGB", (8, 8)))
        write_report(tiny_settings({"variants": ["feb"]}), second)
    before, after = contents(first), contents(second)
    assert [name for name in before if before[name] != after[name]] == [Path("index.html")]


def test_two_species_and_no_test_photo(tiny_settings, tmp_path):
    source = tiny.write_photos(tmp_path / "photos", {"$x^$": 2, "石英": 2})
    settings = tiny_settings({"data.source": str(source), "variants": ["crt"]})
    workspace = tiny.run_stages(settings, tmp_path)
    write_report(settings, workspace)
    assert comparisons(workspace) == ALWAYS | {"fig15-norms"}
    assert "left out of the means: $x^$, 石英." in (workspace.reports / "index.html").read_text(encoding="utf-8")
    assert pd.read_csv(workspace.reports / "figures/table2.csv")["macc"].isna().tolist() == [True]


def test_missing_fusion_results_are_one_line(trained, tiny_settings):
    with pytest.raises(UserError, match="vgg16, which has no results"):
        write_report(tiny_settings({"fusion.backbones": ["vgg16"]}), trained)


def test_the_report_does_not_import_torch():
    code = "import sys, mineralid.report.page; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
