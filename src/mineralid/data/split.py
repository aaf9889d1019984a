"""The `split` stage: every input's fate, with each group wholly in one part."""

from collections import Counter
from pathlib import Path

import pandas as pd
from pyarrow import parquet

from mineralid.data.copies import PRECEDENCE, Row, join_groups, join_lookalikes, keep_best_copies, read_rows, rows_by
from mineralid.data.labels import too_rare
from mineralid.data.partition import PARTS, assign_parts, thin, untrained_groups
from mineralid.data.settings import SplitSettings
from mineralid.data.store import INPUTS
from mineralid.data.tables import write_csv
from mineralid.files import atomic
from mineralid.progress import notice

CSV_COLUMNS = ["source", "label", "status", "reason", "group", "split"]
TYPES = dict.fromkeys(CSV_COLUMNS, "str") | {"fold": "Int64", "photo": "int64", "picture": "int64", "leak": "bool"}
SPECIES_SHOWN = 5


def split(store_dir: Path, duplicates: Path, settings: SplitSettings, seed: int, out: Path) -> None:
    """Write a row for every input: `CSV_COLUMNS`, its `fold`, `photo` in the store, `picture` and `leak`."""
    rows = read_rows(store_dir, duplicates)
    usable = _kept(rows)
    join_groups(usable)
    given = {row.split for row in usable}
    keep_best_copies(usable)
    for group in rows_by(lambda row: row.group, _kept(rows)):
        _agree_on_part(group)
    join_lookalikes(usable)
    _reject_rare(_kept(rows), int(parquet.read_schema(store_dir / INPUTS).metadata[b"min_count"]))

    kept = _kept(rows)
    for group in rows_by(lambda row: row.group, kept):
        _agree_on_fold(group)
    _draw_parts(kept, given, settings.ratios, seed)
    _train_every_species(kept)
    if settings.imbalance:
        _thin([row for row in kept if row.split == "train"], settings.imbalance, seed)

    table = pd.DataFrame({name: pd.array([getattr(row, name) for row in rows], TYPES[name]) for name in TYPES})
    with atomic(out) as scratch:
        table.to_parquet(scratch, index=False)
    _summarise(rows)


def write_photos_csv(table: Path, out: Path) -> None:
    write_csv(pd.read_parquet(table, columns=CSV_COLUMNS), out)


def _kept(rows: list[Row]) -> list[Row]:
    return [row for row in rows if row.status == "kept"]


def _agree_on_part(group: list[Row]) -> None:
    """A given test set stays as it is: shots of its specimens are dropped from the other parts."""
    first = min(group, key=lambda row: (-PRECEDENCE[row.split], row.source))
    for row in group:
        if row.split in ("", first.split):
            row.split = first.split
        else:
            row.give_way(first, "same specimen as")


def _reject_rare(kept: list[Row], min_count: int) -> None:
    counts = Counter(row.label for row in kept)
    for row in kept:
        if counts[row.label] < min_count:
            row.reject(too_rare(min_count))


def _agree_on_fold(group: list[Row]) -> None:
    votes = Counter(row.fold for row in group if row.fold is not None)
    fold = min(votes, key=lambda fold: (-votes[fold], fold), default=None)
    for row in group:
        row.fold = fold


def _draw_parts(rows: list[Row], given: set[str], ratios: tuple[float, float, float], seed: int) -> None:
    """Draw any part that a given split lacks from its training photos, and place the photos that have no part."""
    missing = [0 if part in given - {"train"} else ratio for part, ratio in zip(PARTS, ratios, strict=True)]
    for start, shares in (("train", missing), ("", list(ratios))):
        free = [row for row in rows if row.split == start]
        parts = assign_parts([row.label for row in free], [row.group for row in free], shares, seed)
        for row in free:
            if start and parts[row.group] != start:
                row.moved, row.reason = True, f"moved from train: the source has no {parts[row.group]} photos"
            row.split = parts[row.group]


def _train_every_species(rows: list[Row]) -> None:
    parts = {row.group: row.split for row in rows}
    moved = untrained_groups([row.label for row in rows], [row.group for row in rows], parts)
    for row in rows:
        if row.group in moved:
            row.moved, row.reason = True, f"moved from {row.split}, so that every species has a training photo"
            row.split = "train"


def _thin(training: list[Row], imbalance: float, seed: int) -> None:
    keep = thin([row.label for row in training], [row.key for row in training], imbalance, seed)
    for row, stays in zip(training, keep, strict=True):
        if not stays:
            row.split, row.reason, row.moved = "unused", f"thinned to an imbalance of {imbalance:g}", False


def _summarise(rows: list[Row]) -> None:
    statuses, parts = Counter(row.status for row in rows), Counter(row.split for row in _kept(rows))
    sizes = ", ".join(f"{parts[part]:,} {part}" for part in (*PARTS, "unused") if parts[part])
    left_out = ", ".join(f"{statuses[status]:,} {status}" for status in ("duplicate", "conflict", "rejected"))
    species = sorted({row.label for row in _kept(rows)})
    names = ", ".join(species[:SPECIES_SHOWN] + ["..."] * (len(species) > SPECIES_SHOWN))
    notice(
        f"Kept {statuses['kept']:,} of {len(rows):,} photos ({sizes or 'none'}), "
        f"of {len(species):,} species ({names or 'none'}). Left out: {left_out}."
    )
    if leaks := sum(row.leak for row in rows):
        notice(f"The given split leaked: dropped {leaks:,} photos whose picture or specimen is in another part.")
    if moved := Counter(row.reason for row in rows if row.moved):
        notice("; ".join(f"{count:,} {reason}" for reason, count in sorted(moved.items())) + ".")
