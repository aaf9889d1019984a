"""Decides which inputs are kept, and which belong together."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from pathlib import Path

from pyarrow import parquet

from mineralid.data.clusters import Clusters
from mineralid.data.store import INPUTS, PhotoStore

# When one picture or specimen was given for two parts, the later of these keeps it.
PRECEDENCE = {"": 0, "train": 1, "val": 2, "test": 3}
SAME_RESOLUTION = 0.85


@dataclass
class Row:
    source: str
    label: str
    reason: str
    group: str
    split: str
    fold: int | None
    photo: int
    area: int
    size: int
    status: str = "kept"
    key: str = ""
    picture: int = -1  # shared by the copies of one picture
    specimen: int = -1  # shared by the verified shots of one specimen
    lookalike: int = -1  # shared also by those that only the embedding suggests
    content: float = 1  # the share of the frame inside any plain border
    leak: bool = False  # dropped because a given split had it in two parts
    moved: bool = False  # from the part that it was given or drawn for

    def leave_out(self, status: str, reason: str) -> None:
        self.status, self.reason, self.split, self.fold = status, reason, "", None

    def give_way(self, other: "Row", relation: str) -> None:
        self.leak = self.split not in ("", other.split)
        where = f", which is in {other.split}: dropped from {self.split}" if self.leak else ""
        self.leave_out("duplicate", f"{relation} {other.source}{where}")

    def reject(self, reason: str) -> None:
        self.leave_out("rejected", reason)
        self.group = ""


def read_rows(store_dir: Path, duplicates: Path) -> list[Row]:
    keys = PhotoStore(store_dir).keys
    found = parquet.ParquetFile(duplicates).read().to_pydict()
    rows = [Row(**values) for values in parquet.ParquetFile(store_dir / INPUTS).read().to_pylist()]
    for row in rows:
        if row.reason:
            row.reject(row.reason)
        else:
            row.key = keys[row.photo]
            row.picture, row.specimen, row.lookalike, row.content = (
                found[name][row.photo] for name in ("picture", "specimen", "lookalike", "content")
            )
    return rows


def rows_by(key: Callable[[Row], Hashable], rows: Iterable[Row]) -> list[list[Row]]:
    sets = defaultdict(list)
    for row in rows:
        sets[key(row)].append(row)
    return list(sets.values())


def join_groups(rows: list[Row]) -> None:
    """Merge the source's groups with those that were verified."""
    for group in _merged(rows, lambda row: row.specimen):
        _name(group)


def join_lookalikes(rows: list[Row]) -> None:
    """Merge groups that look alike, unless they were given for different parts: a guess drops no photo."""
    parts = {row.group: row.split for row in rows if row.split}
    for alike in _merged(rows, lambda row: row.lookalike):
        first = max((row.split for row in alike), key=PRECEDENCE.__getitem__)
        by_part = defaultdict(list)
        for row in alike:
            part = parts.get(row.group, first)
            by_part[part].append(row)
            if row.status == "kept":
                row.split = part
        for group in by_part.values():
            _name(group)


def _merged(rows: list[Row], found: Callable[[Row], int]) -> list[list[Row]]:
    """The sets of rows that a group or a `found` number connects."""
    clusters = Clusters(max(map(found, rows)) + 1)
    for group in rows_by(lambda row: row.group, (row for row in rows if row.group)):
        for row in group:
            clusters.join(found(group[0]), found(row))
    return rows_by(lambda row: clusters.find(found(row)), rows)


def _name(group: list[Row]) -> None:
    """A group is named for a photo's content."""
    name = "g" + min(row.key for row in group)[:12]
    for row in group:
        row.group = name


def keep_best_copies(rows: list[Row]) -> None:
    for copies in rows_by(lambda row: row.picture, rows):
        labels = sorted({row.label for row in copies})
        if len(labels) > 1:
            listed = ", ".join(labels[:5]) + (", ..." if len(labels) > 5 else "")
            for row in copies:
                row.leave_out("conflict", f"one picture under {len(labels)} labels: {listed}")
            continue
        best = _best(copies)
        if best.fold is None:
            best.fold = min((row.fold for row in copies if row.fold is not None), default=None)
        for row in copies:
            if row is not best:
                row.give_way(best, "copy of")


def _best(copies: list[Row]) -> Row:
    """The sharpest copy; among equals, the one with the least border and then the least compression."""
    part = max(PRECEDENCE[row.split] for row in copies)
    copies = [row for row in copies if PRECEDENCE[row.split] == part]
    sharpest = max(row.area * row.content for row in copies)
    sharp = [row for row in copies if row.area * row.content >= SAME_RESOLUTION * sharpest]
    fullest = max(row.content for row in sharp)
    bare = [row for row in sharp if row.content >= 0.95 * fullest]
    return min(bare, key=lambda row: (-row.area, -row.size, row.key, len(row.source), row.source))
