import json

import pandas as pd
import pytest

from mineralid.errors import UserError
from tests.data.helpers import scanned, write_files

ROWS = [
    ("http://127.0.0.1/a.jpg", "001"),
    ("http://127.0.0.1/b.jpg", "NA"),
    ("http://127.0.0.1/c.jpg", "Ré-(Ce)"),
]
FRAME = pd.DataFrame(ROWS, columns=["url", "label"])
CSV = FRAME.to_csv(index=False, lineterminator="\n")

TEXTS = {
    "clean.csv": CSV,
    "tabs.tsv": CSV.replace(",", "\t"),
    "semicolons.csv": CSV.replace(",", ";"),
    "windows.csv": "\ufeff" + CSV.replace("\n", "\r\n"),
    "title.csv": "My minerals, 2024\n\n" + CSV,
    "blank-rows.csv": CSV.replace("\n", "\n,\n\n"),
    "joined.csv": CSV.replace("001\n", "001\nurl,label\n"),
    "other-names.csv": CSV.replace("url,label", "Image URL,Mineral_Name"),
    "unknown-names.csv": CSV.replace("url,label", "Adresse,Art"),
    "no-header.csv": "".join(f"{url}, {label}, \n" for url, label in ROWS),
    "label-first.csv": "".join(f"{label},{url}\n" for url, label in ROWS),
    "records.json": FRAME.to_json(orient="records"),
    "lines.jsonl": FRAME.to_json(orient="records", lines=True),
}


def read(tmp_path, content, name="photos.csv", **settings):
    return scanned(write_files(tmp_path, {name: content}) / name, tmp_path, **settings)


def pairs(inputs):
    return [(item.source, item.label) for item in inputs]


@pytest.mark.parametrize("name", TEXTS)
def test_text_saved_in_any_ordinary_way_reads_alike(name, tmp_path):
    assert pairs(read(tmp_path, TEXTS[name], name)) == ROWS


@pytest.mark.parametrize(("name", "write"), [("a.parquet", FRAME.to_parquet), ("a.xlsx", FRAME.to_excel)])
def test_binary_tables_read_alike(name, write, tmp_path):
    write(tmp_path / name, index=False)
    assert pairs(scanned(tmp_path / name, tmp_path)) == ROWS


def test_another_encoding_is_named_and_not_guessed(tmp_path):
    with pytest.raises(UserError, match=r"set data\.encoding"):
        read(tmp_path, CSV.encode("cp1252"))
    assert pairs(read(tmp_path, CSV.encode("cp1252"), encoding="cp1252")) == ROWS


def test_ambiguous_columns_are_listed_and_can_be_named(tmp_path):
    text = "file,species,class\na.jpg,quartz,silicate\n"
    with pytest.raises(UserError, match=r"set data\.columns\.label to one of 'species', 'class'"):
        read(tmp_path, text)
    assert pairs(read(tmp_path, text, columns={"label": "class"})) == [("a.jpg", "silicate")]
    assert pairs(read(tmp_path, text, columns={"label": 2})) == [("a.jpg", "quartz")]


def test_optional_columns_are_read_and_gaps_are_no_group(tmp_path):
    first, second = read(tmp_path, "path,label,group,split,fold\na.jpg,x,007,Validation,2.0\nb.jpg,x,NA,,\n")
    assert (first.group, first.split, first.fold) == ("007", "val", 2)
    assert (second.group, second.split, second.fold) == ("", "", None)


def test_a_class_is_the_label_where_no_other_column_could_be(tmp_path):
    assert pairs(read(tmp_path, "name,class,author\na.jpg,quartz,Ann\n")) == [("a.jpg", "quartz")]


def test_one_line_says_which_columns_were_used(tmp_path, capsys):
    (item,) = read(tmp_path, "file,Mineral species,set,author\na.jpg,quartz,test,Ann\n")
    assert item.split == "test"
    assert capsys.readouterr().err == (
        "photos.csv: read the path from 'file', the label from 'Mineral species', the split from 'set'; "
        "ignored 'author'.\n"
    )


@pytest.mark.parametrize(("role", "name"), [("split", "subset"), ("fold", "fold"), ("sha256", "sha256")])
def test_an_optional_column_can_be_switched_off(role, name, tmp_path):
    text = f"path,label,{name}\na.jpg,x,museum\n"
    with pytest.raises(UserError, match=f"set data.columns.{role} to false"):
        read(tmp_path, text)
    assert pairs(read(tmp_path, text, columns={role: False})) == [("a.jpg", "x")]


def grouped(group):
    return "path,label,specimen\n" + "".join(f"{at}.jpg,{'xy'[at // 20]},{group(at)}\n" for at in range(40))


@pytest.mark.parametrize("group", [lambda at: "silicate", lambda at: at % 20], ids=["a class", "ids that restart"])
def test_groups_that_span_species_are_refused(group, tmp_path):
    with pytest.raises(UserError, match=r"'specimen' should hold specimen ids.*data\.columns\.group to false"):
        read(tmp_path, grouped(group))
    assert {item.group for item in read(tmp_path, grouped(group), columns={"group": False})} == {""}
    assert len(read(tmp_path, grouped(group), aliases={"X": "y"})) == 40


@pytest.mark.parametrize("group", [lambda at: at % 33, lambda at: "s1" * (at in (0, 39))])
def test_a_few_groups_may_have_several_labels(group, tmp_path):
    assert len(read(tmp_path, grouped(group))) == 40


@pytest.mark.parametrize("header", ["path,label,", "path,label"])
def test_a_stray_cell_is_part_of_the_label_only_if_it_could_be_a_mineral(header, tmp_path):
    inputs = read(tmp_path, f"{header}\na.jpg,quartz,2021\nb.jpg,quartz,?\nc.jpg,quartz,gold\n")
    assert [item.label for item in inputs] == ["quartz", "quartz", "quartz, gold"]


def test_a_quoted_note_may_have_several_lines(tmp_path):
    assert len(read(tmp_path, 'path,label,note\na.jpg,x,"Alps, as in\nb.jpg"\nb.jpg,x,\n')) == 2


def test_paths_are_relative_to_the_manifest_even_from_windows(tmp_path):
    write_files(tmp_path, {"rocks/a.jpg": b"photo"})
    found, lost = read(tmp_path, "path,label\nrocks\\a.jpg,x\nrocks/b.jpg,x\n")
    assert (found.source, found.path, found.reason) == ("rocks\\a.jpg", "rocks/a.jpg", "")
    assert lost.reason == "file not found"


@pytest.mark.parametrize("address", ["file:///photos/a.jpg", "ftp://127.0.0.1/a.jpg", "a.jpg"])
def test_an_address_is_http_or_https(address, tmp_path):
    (item,) = read(tmp_path, json.dumps([{"url": address, "label": "x"}]), "photos.json")
    assert (item.path, item.url, item.reason) == ("", "", "not an http or https address")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "", "lists no photos"),
        ("a.csv", "path,label\n", "lists no photos"),
        ("a.csv", "path,group\na.jpg,1\n", "no column seems to hold the labels"),
        ("a.txt", "train/a.jpg 0\ntrain/b.jpg 1\n", "one column.*comma, semicolon, tab"),
        ("a.csv", "file,name,class\na.jpg,quartz,silicate\n", "label to one of 'name', 'class'"),
        ("a.csv", "Photo,Mineral species,Category\na.jpg,x,y\n", "one of 'Mineral species', 'Category'"),
        ("a.csv", "species,photo,photo2\nx,a.jpg,b.jpg\n", "'photo', 'photo2', or give each photo a row"),
        ("a.tsv", 'path\tlabel\tplace\na.jpg\tx\t"\nb.jpg\tx\tUral\nc.jpg\tx\t"\n', "row 2 opens a quotation"),
        ("a.csv", 'place,path,label\n",a.jpg,x\n",b.jpg,x\n', "row 2 opens a quotation"),
        ("a.csv", "path,label,split\na.jpg,x,holdout\n", "row 2: the split is 'holdout'"),
        ("a.csv", "path,label,fold\na.jpg,x,1.5\n", "row 2: the fold is '1.5'"),
        ("a.csv", 'path,label\na.jpg,"x\nb.jpg,y\n', "row 2 opens a quotation mark"),
        ("a.jsonl", '{"path": "a.jpg", "label": "x"}\n{"path": ', "line 2 is not valid JSON"),
        ("a.json", "[1, 2]", "expected a list of records"),
        ("a.xlsx", "text", "not valid xlsx"),
        ("a.parquet", "text", "not valid parquet"),
        ("a.zip", "text", "a source is a folder, or a manifest"),
    ],
)
def test_a_bad_manifest_is_refused_in_one_line(name, content, message, tmp_path):
    with pytest.raises(UserError, match=message) as refusal:
        read(tmp_path, content, name)
    assert str(refusal.value).startswith(name)
    assert "\n" not in str(refusal.value)


NOTES = [
    '"Ural, 1921\nhttp://127.0.0.1/1"',
    '"Small, clear.\nSee b.jpg"',
    '"Rob, CC BY, http://127.0.0.1/1\nCut"',
    "test",
]


@pytest.mark.parametrize("note", NOTES)
def test_a_note_changes_nothing(note, tmp_path):
    inputs = read(tmp_path, f"path,label,notes\na.jpg,quartz,{note}\nb.jpg,gold,\n")
    assert [(item.source, item.label, item.split) for item in inputs] == [
        ("a.jpg", "quartz", ""),
        ("b.jpg", "gold", ""),
    ]


def test_a_small_given_test_set_is_kept(tmp_path):
    rows = (f"{number}.jpg,quartz,{'' if number % 40 else 'test'}\n" for number in range(200))
    assert sum(item.split == "test" for item in read(tmp_path, "path,label,set\n" + "".join(rows))) == 5


@pytest.mark.parametrize("swallowed", [",http://127.0.0.1/2,gold,", "c.jpg,,gold"])
def test_a_stray_quotation_mark_is_refused_whatever_row_it_swallows(swallowed, tmp_path):
    with pytest.raises(UserError, match="row 3 opens a quotation mark"):
        read(tmp_path, f'path,url,label,notes\na.jpg,,quartz,\nb.jpg,,gold,"big\n{swallowed}\n')
