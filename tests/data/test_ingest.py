import errno
import os
from pathlib import Path

import pandas as pd
import pytest

from mineralid import config
from mineralid.data.ingest import ingest
from mineralid.data.settings import DataSettings
from mineralid.data.sources import digests
from mineralid.data.store import INPUTS, PHOTOS, PhotoStore
from mineralid.errors import UserError
from tests.data.helpers import audited, ingested, scanned, small_photo, write_files


def labelled(tmp_path, labels, **settings):
    rows = "".join(f'{number}.jpg,"{label}"\n' for number, label in enumerate(labels))
    photos = {f"{number}.jpg": small_photo(number) for number in range(len(labels))}
    write_files(tmp_path, photos | {"photos.csv": "path,label\n" + rows})
    return ingested(tmp_path / "photos.csv", tmp_path, **settings)


def test_the_top_folder_is_the_species_and_clutter_is_ignored(tmp_path):
    clutter = ["__MACOSX/x/a.jpg", "x/._a.jpg", "x/.ipynb_checkpoints/a.jpg", "x/@eaDir/a.jpg", "x/Thumbs.db"]
    photos = ["loose.jpg", "test/石英/b.jpg", "x/2020/trip/a.jpg"]
    source = write_files(tmp_path / "my photos", dict.fromkeys(clutter + photos, b"photo"))
    (source / "x" / "loop").symlink_to(source)
    assert [(item.source, item.label, item.split, item.reason) for item in scanned(source, tmp_path)] == [
        ("loose.jpg", "", "", "not in a species folder"),
        ("test/石英/b.jpg", "石英", "test", ""),
        ("x/2020/trip/a.jpg", "x", "", ""),
    ]


@pytest.mark.parametrize(
    "layout",
    ["{part}_set/{species}", "{species}/{part}", "images/{part}/{species}", "{part}/all/images/{species}/2024"],
)
def test_the_species_and_the_part_are_found_in_other_layouts(layout, tmp_path):
    expected = [(species, part) for species in ("gold", "quartz") for part in ("test", "train")]
    files = {layout.format(species=species, part=part) + "/a.jpg": b"photo" for species, part in expected}
    inputs = scanned(write_files(tmp_path / "photos", files), tmp_path)
    assert sorted((item.label, item.split) for item in inputs) == expected


def test_one_species_may_have_a_few_photos_in_folders(tmp_path):
    files = dict.fromkeys(["x/a.jpg", "x/b.jpg", "x/2023/a.jpg", "x/2024/a.jpg"], b"photo")
    assert {item.label for item in scanned(write_files(tmp_path / "photos", files), tmp_path)} == {"x"}


def test_the_listing_follows_a_photo_changed_behind_a_manifest(tmp_path, monkeypatch):
    monkeypatch.setattr(digests, "SETTLED_NS", -1)
    manifest = write_files(tmp_path, {"a.jpg": b"old", "a.csv": "path,label\na.jpg,x\n"}) / "a.csv"
    before = scanned(manifest, tmp_path)
    os.utime(tmp_path / "a.jpg", (1, 1))
    assert scanned(manifest, tmp_path) == before
    with monkeypatch.context() as idle:
        idle.delattr(digests, "file_digest")  # An unchanged file is not read again.
        assert scanned(manifest, tmp_path) == before
    write_files(tmp_path, {"a.jpg": b"new"})
    assert scanned(manifest, tmp_path) != before


def test_a_bad_file_is_a_row_and_equal_photos_are_stored_once(tmp_path):
    files = {"x/a.jpg": small_photo(0), "x/b.jpg": small_photo(0), "x/c.jpg": b""}
    rows = ingested(write_files(tmp_path / "photos", files), tmp_path)
    assert rows.reason.tolist() == ["", "", "empty file"]
    assert rows.photo.tolist() == [0, 0, -1]
    assert len(PhotoStore(tmp_path / "store")) == 1


@pytest.mark.parametrize(
    ("files", "message"),
    [({}, "does not exist"), ({"x/.DS_Store": b""}, "holds no photos"), ({"x/a.jpg": b""}, "none of the 1")],
)
def test_a_source_without_photos_is_refused(files, message, tmp_path):
    with pytest.raises(UserError, match=message):
        ingested(write_files(tmp_path / "photos", files), tmp_path)


def ingest_with_failing_reads(work, monkeypatch, errors):
    """Once the scan is done, each opening of one photo raises the next of `errors`."""
    source = write_files(work / "photos", {"x/a.jpg": small_photo(0), "x/b.jpg": small_photo(1)})
    scanned(source, work)
    real, errors = Path.open, iter(errors)

    def failing(path, *args, **options):
        if path.name == "a.jpg" and (error := next(errors, None)):
            raise error
        return real(path, *args, **options)

    monkeypatch.setattr(Path, "open", failing)
    ingest(DataSettings(source=str(source)), work / "listing", work / "store")
    return pd.read_parquet(work / "store" / INPUTS)


@pytest.mark.parametrize("code", [errno.EIO, errno.ESTALE])
@pytest.mark.parametrize("before", [[], [OSError("decoder error -2")]], ids=["once", "hidden by the decoder"])
def test_a_failing_disk_fails_the_stage(code, before, tmp_path, monkeypatch):
    with pytest.raises((UserError, OSError), match=os.strerror(code)):
        ingest_with_failing_reads(tmp_path, monkeypatch, [*before, OSError(code, os.strerror(code))])
    assert not (tmp_path / "store" / INPUTS).exists()


def test_a_forbidden_file_is_a_row(tmp_path, monkeypatch):
    rows = ingest_with_failing_reads(tmp_path, monkeypatch, 2 * [OSError(errno.EACCES, "Permission denied")])
    assert rows.reason.tolist() == ["cannot be read: permission denied", ""]


def test_the_scan_tells_a_missing_file_from_a_failing_disk(tmp_path, monkeypatch):
    manifest = write_files(tmp_path, {"a.csv": "path,label\na.jpg,x\n"}) / "a.csv"
    assert scanned(manifest, tmp_path)[0].reason == "file not found"
    real = os.stat

    def failing(path, **options):
        if str(path).endswith("a.jpg"):
            raise OSError(errno.EIO, "")
        return real(path, **options)

    monkeypatch.setattr(os, "stat", failing)
    with pytest.raises(UserError, match="Check the disk"):
        scanned(manifest, tmp_path)


def test_a_read_only_source_is_left_as_it_was(tmp_path):
    source = write_files(tmp_path / "photos", {"x/a.jpg": small_photo(0), "x/b.jpg": small_photo(1)})

    def state():  # The superuser may write in spite of the modes, but not without moving these times.
        return {path: (path.stat().st_mtime_ns, path.stat().st_ctime_ns) for path in [source, *source.rglob("*")]}

    for path in state():
        path.chmod(0o555)
    before = state()
    assert set(audited(source, tmp_path).status) == {"kept"}
    assert state() == before


def test_a_store_cut_short_is_refused(tmp_path):
    labelled(tmp_path, ["x"])
    os.truncate(tmp_path / "store" / PHOTOS, 100)
    with pytest.raises(UserError, match="cut short"):
        PhotoStore(tmp_path / "store")


def test_spellings_of_a_species_are_one(tmp_path):
    assert set(labelled(tmp_path, ["Quartz", "quartz", "quartz ", "QUARTZ\u00a0"]).label) == {"quartz"}


def test_odd_names_stay_as_they_are(tmp_path):
    names = [
        "001",
        "1",
        "NA",
        "a/b",
        "Monazite-(Ce)",
        "Apatite-(Ca,F)",
        "Quartz, var. amethyst",
        "=SUM(A1)",
        "<b>",
        "磷灰石（Ca，F）",
    ]
    rows = labelled(tmp_path, names)
    assert rows.label.tolist() == names
    assert set(rows.reason) == {""}


def test_a_gap_is_not_a_species(tmp_path):
    rows = labelled(tmp_path, ["?", "-", "#N/A", "nan", "NULL", "gold"])
    assert rows.reason.tolist() == [*5 * ["no label"], ""]


def test_several_minerals_are_not_a_new_species(tmp_path):
    rows = labelled(tmp_path, ["gold, quartz", "gold; quartz", "Gold on quartz", "gold in quartz", "gold, Gold", ""])
    assert rows.reason.tolist() == [*4 * ["names several minerals"], "", "no label"]


def test_several_minerals_are_recognised_in_any_punctuation(tmp_path):
    several = ["石英，方解石", "石英、方解石", "石英；方解石", "石英＋方解石", "gold&quartz", "ذهب، كوارتز"]
    rows = labelled(tmp_path, [*several, "石英，", "石英"])
    assert rows.reason.tolist() == [*len(several) * ["names several minerals"], "", ""]
    assert rows.label.tolist()[-2:] == ["石英", "石英"]


@pytest.mark.parametrize(
    ("key", "text"), [("species", "[001]"), ("species", "[1.10]"), ("aliases", "{001: a}"), ("aliases", "{a: true}")]
)
def test_a_name_that_yaml_did_not_read_as_text_is_refused(key, text):
    with pytest.raises(UserError, match=f"data.{key}.*put it in quotes"):
        config.load(overrides={f"data.{key}": config.parse_value(text)})


def test_aliases_apply_before_the_species_list_and_the_minimum_count(tmp_path):
    options = {"aliases": {"Barite": "baryte"}, "species": ["baryte", "gold"], "min_count": 2}
    rows = labelled(tmp_path, ["barite", "Baryte", "gold", "talc"], **options)
    assert rows.label.tolist() == ["baryte", "baryte", "gold", "talc"]
    assert [reason.split()[-1:] for reason in rows.reason] == [[], [], ["(data.min_count)"], ["data.species"]]
