import io
import json
import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from mineralid import Answer
from mineralid.data.tables import FORMULA
from mineralid.identify.output import WRITERS
from tests.identify.helpers import assert_agree, assert_refused, rows_of, run


def test_csv_has_k_rows_a_photo_and_agrees_with_the_report(trained, tiny_photos, expected):
    cache = set(Path(os.environ["MINERALID_CACHE"]).rglob("*"))
    done = run("identify", tiny_photos, "--format", "csv", "--top", 2, cwd=trained.root)
    rows = rows_of(done.stdout)
    assert (done.returncode, done.stderr) == (0, "")
    assert list(rows[0]) == ["source", "rank", "species", "probability", "shortlist", "unknown"]
    assert [row["rank"] for row in rows] == ["1", "2"] * len(list(tiny_photos.rglob("*.jpg")))
    best = {row["source"].lstrip("'"): (row["species"].lstrip("'"), float(row["probability"])) for row in rows[::2]}
    assert_agree([best[source] for source in expected], expected)
    assert "'=SUM(A1)" in {row["species"] for row in rows}
    assert set(Path(os.environ["MINERALID_CACHE"]).rglob("*")) == cache


def test_an_unreadable_file_is_named_and_the_rest_are_answered(model, quartz, tmp_path):
    (tmp_path / "a-cut.jpg").write_bytes(quartz.read_bytes()[:700])
    shutil.copy(quartz, tmp_path / os.fsdecode(b"caf\xe9.jpg"))
    (tmp_path / ".DS_Store").touch()
    done = run("identify", ".", "absent.jpg", "--model", model, cwd=tmp_path)
    assert done.returncode == 0
    assert done.stderr == "Skipped a-cut.jpg: truncated or damaged file\nSkipped absent.jpg: file not found\n"
    assert done.stdout.startswith("caf\\xe9.jpg: quartz\n  quartz")


def test_a_specimen_gets_the_apis_one_answer(model, identifier, test_photos):
    photos = test_photos[-2:]
    done = run("identify", *photos, "--model", model, "--specimen", "--hardness", "6-7", "--format", "json")
    answer = identifier.identify(*photos, hardness=(6, 7)).as_json(5)
    assert json.loads(done.stdout) == [{"source": f"{photos[0]} + {photos[1]}"} | answer]
    assert "No hardness is known for" in done.stderr


def test_explain_writes_a_page_and_never_over_a_file(model, quartz, tmp_path, browser):
    arguments = ("identify", quartz, "--model", model, "--explain", tmp_path / "why.html")
    assert run(*arguments).returncode == 0
    page = browser.new_page()
    page.goto((tmp_path / "why.html").as_uri())
    assert page.inner_text("h2") == "quartz"
    assert page.evaluate("[...document.images].map(image => image.naturalWidth)") == [96] * 6
    assert_refused(run(*arguments), "already exists")


def test_a_model_of_the_sample_says_so_once(sample_model, quartz, tmp_path):
    done = run("identify", quartz, quartz, "--model", sample_model, "--explain", tmp_path / "why.html")
    texts = done.stdout, done.stderr, (tmp_path / "why.html").read_text()
    assert [text.count("synthetic sample") for text in texts] == [0, 1, 1]


def test_two_commands_at_once_convert_the_backbone_once(model, quartz, identifier, tmp_path):
    def identify(_):
        env = os.environ | {"MINERALID_CACHE": str(tmp_path)}
        return run("identify", quartz, "--model", model, "--format", "json", env=env)

    with ThreadPoolExecutor(2) as pool:
        both = list(pool.map(identify, range(2)))
    answer = {"source": str(quartz)} | identifier.identify(quartz).as_json(5)
    assert [json.loads(done.stdout) for done in both] == [[answer]] * 2
    assert sum(done.stderr.count("Converting") for done in both) == 1
    assert len(list(tmp_path.glob("graphs/*.onnx"))) == 1


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["absent.jpg", "--format", "csv"], "no readable photo"),
        (["."], "no file in"),
        (["a.jpg", "--hardness", "70"], "1 to 10"),
        (["a.jpg", "--hardness-table", "absent.csv"], "absent.csv"),
        (["a.jpg", "--model", "absent"], "no model in absent"),
        (["a.jpg"] * 101 + ["--explain", "why.html"], "up to 100"),
    ],
)
def test_bad_input_gets_one_line(arguments, cause, model, tmp_path):
    assert_refused(run("identify", "--model", model, *arguments, cwd=tmp_path), cause)


@given(st.text(min_size=1), st.text(min_size=1))
@example("a\r=1+1", "\x1b[2J\n@quartz")
def test_any_name_stays_text_in_every_format(source, species):
    written = {style: io.StringIO() for style in WRITERS}
    for style, out in written.items():
        WRITERS[style]([(source, Answer({species: 1.0}, (species,), False))], 1, out)
    assert ["\x1b" in line for line in written["table"].getvalue().splitlines()] == [False, False]
    assert json.loads(written["json"].getvalue())[0]["source"] == source
    [row] = rows_of(written["csv"].getvalue())
    assert row["source"] in (source, f"'{source}") or not source.isprintable()
    assert not FORMULA.match(row["source"])
    assert not FORMULA.match(row["species"])
