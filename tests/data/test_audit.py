import io
import re
import subprocess

import pandas as pd
import pytest

from mineralid import config
from mineralid.audit import page
from mineralid.audit.run import audit
from mineralid.data.tables import write_csv
from mineralid.errors import UserError
from mineralid.project import init
from tests.data.helpers import audited, encoded, small_photo, specimen, write_files


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_the_audit_accounts_for_every_file_and_changes_none(tmp_path, tiny_timm):
    files = {
        "<b>/<img src=x>.jpg": specimen(0),
        "<b>/small.jpg": specimen(0).resize((160, 128)),
        "<b>/twice.jpg": specimen(1),
        "=SUM(A1)/again.jpg": encoded(specimen(1)),
        "=SUM(A1)/empty.jpg": b"",
        "=SUM(A1)/good.jpg": specimen(2),
    }
    source, out = write_files(tmp_path / "photos", files), tmp_path / "out"
    before = contents(source)
    audit(config.load(overrides={"data.source": str(source), "dedup.backbone": str(tiny_timm)}), out)

    assert contents(source) == before
    assert sorted(path.name for path in out.iterdir()) == ["index.html", "photos.csv"]
    table = pd.read_csv(out / "photos.csv")
    assert list(table) == ["source", "label", "status", "reason", "group", "split"]
    assert table.status.tolist() == ["kept", "duplicate", "conflict", "conflict", "rejected", "kept"]
    assert set(table.label) == {"<b>", "'=SUM(A1)"}

    html = (out / "index.html").read_text("utf-8")
    assert "&lt;b&gt;/&lt;img src=x&gt;.jpg" in html
    assert "<img src=x>" not in html
    assert "empty file (1)" in html
    assert re.findall('src="([^,]*)', html) == ["data:image/jpeg;base64"] * 4


@pytest.mark.parametrize(("source", "out"), [("photos", "photos/audit"), ("photos.csv", ".")])
def test_the_audit_does_not_write_over_its_source(source, out, tmp_path):
    write_files(tmp_path, {"photos/x/a.jpg": small_photo(0), "photos.csv": "path,label\nphotos/x/a.jpg,x\n"})
    with pytest.raises(UserError, match="would change the source"):
        audit(config.load(overrides={"data.source": str(tmp_path / source)}), tmp_path / out)


def test_galleries_are_capped_and_say_so(tmp_path, monkeypatch):
    monkeypatch.setattr(page, "MAX_SETS", 2)
    files = {f"{label}/{seed}-{copy}": small_photo(seed) for label in "ab" for seed in range(3) for copy in range(5)}
    assert set(audited(write_files(tmp_path / "photos", files), tmp_path).status) == {"conflict"}
    page.write_page(tmp_path / "store", tmp_path / "table", tmp_path / "index.html")
    html = (tmp_path / "index.html").read_text("utf-8")
    assert html.count("<img") == 2 * page.MAX_PHOTOS
    assert "2 largest of 3 sets" in html
    assert "and 4 more" in html


def test_a_spreadsheet_sees_text_as_text_and_numbers_as_numbers():
    write_csv(pd.DataFrame({"=a": ["@x", "-1", "a-b"], "n": [-1, 2, 3]}), out := io.StringIO())
    assert out.getvalue() == "'=a,n\n'@x,-1\n'-1,2\na-b,3\n"


@pytest.mark.parametrize("command", ["audit", "crossval"])
def test_a_source_that_holds_the_sample_is_refused(command, tmp_path):
    init(tmp_path)
    done = subprocess.run(["mineralid", command, "data", "--out", "out"], cwd=tmp_path, capture_output=True, text=True)
    assert "would hold the project's own data/sample" in done.stderr
    assert not (tmp_path / "out").exists()
