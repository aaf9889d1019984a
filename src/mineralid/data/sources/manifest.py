"""A manifest's rows as inputs."""

import os
import re
from collections import defaultdict
from pathlib import Path

from mineralid.data.labels import GAPS, species_key
from mineralid.data.settings import DataSettings
from mineralid.data.sources.columns import ADDRESS, Layout, Row, find_layout, is_location
from mineralid.data.sources.formats import read_rows
from mineralid.data.sources.inputs import Input, part_named
from mineralid.errors import UserError
from mineralid.progress import notice

EMPTY = GAPS | {"", "-", "?", "na", "none", "unknown"}  # in any column but the label
FEW_MIXED = 10  # photos in groups with several labels, which any collection may have


def read_manifest(manifest: Path, settings: DataSettings) -> list[Input]:
    try:
        rows = read_rows(manifest, settings.encoding)
        layout = find_layout(rows, settings.columns)
        inputs = [
            _input(row, number, layout, manifest.parent)
            for number, row in enumerate(rows[layout.start :], start=layout.start + 1)
            if any(row) and row != layout.header and not _is_comment(row)
        ]
        _check_groups([item for item in inputs if item.group and item.label], layout, settings.aliases)
    except UserError as error:
        raise UserError(f"{manifest.name}: {error}") from None
    notice(f"{manifest.name}: {layout.summary()}.")
    return inputs


def _check_groups(grouped: list[Input], layout: Layout, aliases: dict[str, str]) -> None:
    """A group stays in one part, so `silicates`, or ids that start again for each species, would ruin the split."""
    renamed = {species_key(alias): species_key(name) for alias, name in aliases.items()}
    labels = defaultdict(set)
    for item in grouped:
        key = species_key(item.label)
        labels[item.group].add(renamed.get(key, key))
    mixed = [item.group for item in grouped if len(labels[item.group]) > 1]
    if len(mixed) > max(FEW_MIXED, len(grouped) / 2):
        raise UserError(
            f"{layout.name(layout.columns['group'])} should hold specimen ids, but {len(mixed):,} of {len(grouped):,} "
            f"photos share theirs with another species, as in {mixed[0][:40]!r}: give each specimen an id of its own, "
            "or set data.columns.group to false"
        )


def _is_comment(row: Row) -> bool:
    return row[0].startswith("#") and not any(map(is_location, row))


def _input(row: Row, number: int, layout: Layout, folder: Path) -> Input:
    cells = {role: row[column] for role, column in layout.columns.items() if column < len(row)}
    label = cells.pop("label", "")
    cells = {role: cell for role, cell in cells.items() if cell.lower() not in EMPTY}
    item = _locate(cells.get("path", ""), cells.get("url", ""), folder)
    item.source = item.source or f"row {number}"

    extra = [] if layout.overflow is None else list(filter(None, row[layout.overflow :]))
    if extra and layout.columns["label"] + 1 != layout.overflow:
        item.reason = "the row has more cells than the header"
        return item
    item.label = ", ".join([label, *(cell for cell in extra if cell[0].isalpha())])  # `2021` is no mineral.
    item.group = cells.get("group", "")
    if split := cells.get("split"):
        item.split = part_named(split)
        _check(item.split, number, "split", split, "train, val or test")
    if fold := cells.get("fold"):
        whole = re.fullmatch(r"(\d{1,9})([.,]0*)?", fold)
        _check(whole, number, "fold", fold, "a whole number from 0")
        item.fold = int(whole[1]) if whole else None
    if sha256 := cells.get("sha256"):
        _check(re.fullmatch("[0-9a-fA-F]{64}", sha256), number, "sha256", sha256, "64 hexadecimal digits")
        item.sha256 = sha256.lower()
    return item


def _check(valid: object, number: int, role: str, value: str, expected: str) -> None:
    if not valid:
        raise UserError(
            f"row {number}: the {role} is {value[:70]!r}, but should be {expected}. "
            f"To ignore the column, set data.columns.{role} to false"
        )


def _locate(path: str, url: str, folder: Path) -> Input:
    """A row with both a path and an address is downloaded only if the file is not there."""
    if ADDRESS.match(path):
        path, url = "", path
    local = path.replace("\\", "/")  # as Windows writes it
    if local != path and os.path.exists(folder / path):  # noqa: PTH110 (it never raises)
        local = path
    if path and (not url or os.path.exists(folder / local)):  # noqa: PTH110
        return Input(path, path=local)
    if url.lower().startswith(("http://", "https://")):
        return Input(url, url=url)
    return Input(url, reason="not an http or https address" if url else "no path or address")
