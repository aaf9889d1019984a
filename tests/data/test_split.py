from collections import Counter

import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st

from mineralid.data.partition import assign_folds, assign_parts, thin
from mineralid.data.sources.manifest import FEW_MIXED
from mineralid.data.split import write_photos_csv
from mineralid.data.store import PhotoStore
from tests.data.helpers import ingested, small_photo, split_table, write_files

PHOTOS = {f"{number}.jpg": small_photo(number) for number in range(30)} | {"30.jpg": b""}
COLUMNS = ["path", "label", "group", "split"]
ROWS = st.lists(
    st.tuples(
        st.sampled_from(list(PHOTOS)),
        st.sampled_from("aaabbc"),
        st.sampled_from(["", "", "", "s1", "s2"]),
        st.sampled_from(["", "", "", "train", "val", "test"]),
    ),
    max_size=30,
).map(lambda rows: [("0.jpg", "a", "", ""), *rows])
ROWS = ROWS.filter(lambda rows: sum(bool(group) for _, _, group, _ in rows) <= FEW_MIXED)


def run(work, rows, specimens=None, lookalikes=None, **options):
    """Split `rows`, as if the search had found no copies, and these `specimens` and `lookalikes`."""
    write_files(work, {name: PHOTOS[name] for name, *_ in rows})
    pd.DataFrame(rows, columns=COLUMNS).to_csv(work / "photos.csv", index=False)
    photos = ingested(work / "photos.csv", work).photo
    number = {photo: int(source.removesuffix(".jpg")) for source, photo in photos.items()}
    pictures = [number[photo] for photo in range(len(PhotoStore(work / "store")))]
    found = {"picture": pictures, "specimen": list(map(specimens or int, pictures)), "content": 1.0}
    found["lookalike"] = list(map(lookalikes or int, found["specimen"]))
    pd.DataFrame(found).to_parquet(work / "found")
    return split_table(work, **options)


@settings(derandomize=True, deadline=None, max_examples=40)
@given(ROWS, st.integers(1, 3), st.integers(0, 5), st.sampled_from([None, 5]))
def test_every_input_has_one_row_and_no_group_spans_two_parts(tmp_path_factory, rows, shots, seed, imbalance):
    work = tmp_path_factory.mktemp("split")
    run(work, rows, lambda picture: picture // shots, lambda specimen: specimen // 2, seed=seed, imbalance=imbalance)
    write_photos_csv(work / "table", work / "out.csv")
    table = pd.read_csv(work / "out.csv", dtype=str, keep_default_na=False)
    assert table.source.tolist() == [path for path, *_ in rows]

    table["given"] = [group or None for _, _, group, _ in rows]
    table["specimen"] = [int(path.removesuffix(".jpg")) // shots for path, *_ in rows]
    kept = table[table.status == "kept"]
    for together in ("group", "given", "specimen"):
        assert (kept[kept.split != "unused"].groupby(together).split.nunique() <= 1).all()
    assert kept.source.is_unique
    assert set(kept.label[kept.split == "train"]) == set(kept.label)
    assert (table.reason[table.status != "kept"] != "").all()
    assert (table.split[table.status != "kept"] == "").all()


@settings(derandomize=True, deadline=None, max_examples=15)
@given(ROWS, st.randoms())
def test_the_order_of_the_rows_decides_nothing(tmp_path_factory, rows, draw):
    tables = [run(tmp_path_factory.mktemp("order"), order) for order in (rows, draw.sample(rows, len(rows)))]
    first, second = (table[table.status == "kept"][["label", "group", "split"]].sort_index() for table in tables)
    assert first.equals(second)


def test_a_given_split_that_leaks_keeps_its_test_photo(tmp_path, capsys):
    rows = [("0.jpg", "a", "", "train"), ("0.jpg", "a", "", "test"), ("1.jpg", "a", "", "train")]
    table = run(tmp_path, rows)
    assert table.split.tolist() == ["", "test", "train"]
    assert table.reason.iloc[0] == "copy of 0.jpg, which is in test: dropped from train"
    assert table.leak.tolist() == [True, False, False]
    assert "The given split leaked" in capsys.readouterr().err


def test_the_summary_names_the_first_species(tmp_path, capsys):
    run(tmp_path, [(f"{number}.jpg", label, "", "") for number, label in enumerate("gfedcba")])
    assert "of 7 species (a, b, c, d, e, ...)" in capsys.readouterr().err


def test_only_a_verified_link_drops_a_photo_from_a_given_split(tmp_path):
    parts = ["train", "test", "", "val", "train", "", "", ""]
    rows = [(f"{number}.jpg", "a", "", part) for number, part in enumerate(parts)]
    guessed = run(tmp_path / "guessed", rows, lookalikes=lambda specimen: [0, 0, 0, 3, 4, 5, 5, 5][specimen])
    assert guessed.split.tolist()[:5] == ["train", "test", "test", "val", "train"]
    assert guessed.group.factorize()[0].tolist() == [0, 1, 1, 2, 3, 4, 4, 4]
    verified = run(tmp_path / "verified", rows, specimens=lambda picture: max(picture, 1))
    assert verified.reason["0.jpg"] == "same specimen as 1.jpg, which is in test: dropped from train"


def test_a_missing_part_is_drawn_from_train_despite_a_stray_photo(tmp_path):
    rows = [(f"{number}.jpg", "a", "", "train" if number < 18 else "test") for number in range(21)]
    table = run(tmp_path, [*rows, ("21.jpg", "stray", "", "")])
    assert Counter(table.split) == {"train": 17, "val": 2, "test": 3}


def test_one_picture_under_two_labels_is_held_out(tmp_path):
    table = run(tmp_path, [("0.jpg", "a", "", ""), ("0.jpg", "b", "", ""), ("1.jpg", "a", "", "")])
    assert table.status.tolist() == ["conflict", "conflict", "kept"]
    assert table.split.tolist() == ["", "", "train"]


def test_each_species_is_divided_by_the_ratios():
    labels = ["common"] * 100 + ["rare"] * 3 + ["single"]
    groups = list(map(str, range(len(labels))))
    parts = assign_parts(labels, groups, (8, 1, 1), seed=0)
    counts = Counter(zip(labels, map(parts.get, groups), strict=True))
    assert [[counts[label, part] for part in ("train", "val", "test")] for label in dict.fromkeys(labels)] == [
        [80, 10, 10],
        [1, 1, 1],
        [1, 0, 0],
    ]
    assert assign_parts(labels, groups, (8, 1, 1), seed=1) != parts


@settings(derandomize=True, deadline=None, max_examples=30)
@given(st.integers(10, 300), st.integers(1, 5), st.integers(0, 100))
def test_a_new_photo_moves_at_most_two_others(count, added, seed):
    before, after = (
        assign_parts(["a"] * size, list(map(str, range(size))), (8, 1, 1), seed) for size in (count, count + added)
    )
    assert sum(after[group] != part for group, part in before.items()) <= 2 * added


def test_folds_keep_groups_whole_and_spread_each_species():
    folds = assign_folds(["a"] * 10 + ["b"] * 5, [*"0011223344", *"56789"], folds=5, seed=0)
    assert folds[0:10:2].tolist() == folds[1:10:2].tolist()
    assert sorted(folds[0:10:2]) == sorted(folds[10:]) == [0, 1, 2, 3, 4]


def test_thinning_follows_the_formula():
    labels = ["a"] * 100 + ["c"] * 50 + ["b"] * 50
    keep = thin(labels, list(map(str, range(200))), imbalance=100, seed=0)
    assert Counter(label for label, stays in zip(labels, keep, strict=True) if stays) == {
        "a": 100,
        "b": 10,
        "c": 2,
    }
