"""The audit page. Its galleries are capped, so it stays small however many photos there are."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

import pandas as pd

from mineralid.data.partition import PARTS
from mineralid.data.store import PhotoStore
from mineralid.files import write_bytes
from mineralid.pages import render
from mineralid.pages.pictures import thumbnail

MAX_SETS = 120  # in a gallery
MAX_PHOTOS = 6  # in a set
MAX_REJECTS = 12  # for a reason
LEFT_OUT = ("duplicate", "conflict", "rejected")


@dataclass(frozen=True)
class Gallery:
    total: int
    sets: list[tuple[int, list[dict]]]  # the largest: each one's size, and its first rows


def write_page(store_dir: Path, table: Path, out_html: Path) -> None:
    rows = pd.read_parquet(table)
    rows["left_out"] = rows.status != "kept"
    rows = rows.sort_values(["left_out", "source"])
    html = render(
        "audit/page.html",
        statuses=rows.status.value_counts().to_dict(),
        inputs=len(rows),
        leaks=rows.leak.sum(),
        species=_species(rows),
        thumbnail=partial(thumbnail, PhotoStore(store_dir)),
        **_galleries(rows),
    )
    write_bytes(out_html, html.encode())


def _species(rows: pd.DataFrame) -> list[dict]:
    """Each species' photos by part, or by why they were left out. The commonest species comes first."""
    rows = rows[rows.label.isin(rows.label[rows.status != "rejected"])]
    fates = rows.split.where(~rows.left_out, rows.status)
    counts = pd.crosstab(rows.label, fates).reindex(columns=[*PARTS, "unused", *LEFT_OUT], fill_value=0)
    counts["kept"] = counts[[*PARTS, "unused"]].sum(axis=1)
    return counts.reset_index().sort_values(["kept", "label"], ascending=[False, True]).to_dict("records")


def _galleries(rows: pd.DataFrame) -> dict[str, Gallery]:
    usable = rows[rows.status.isin(["kept", "duplicate"])]
    return {
        "conflicts": _gallery(rows[rows.status == "conflict"], "picture"),
        "copies": _gallery(usable[usable.picture.duplicated(keep=False)], "picture"),
        "shots": _gallery(_second_shots(usable), "group"),
        "rejects": _gallery(rows[rows.status == "rejected"], "reason", MAX_REJECTS),
    }


def _second_shots(rows: pd.DataFrame) -> pd.DataFrame:
    pictures = rows.drop_duplicates("picture")
    return pictures[pictures.group.duplicated(keep=False)]


def _gallery(rows: pd.DataFrame, by: str, photos: int = MAX_PHOTOS) -> Gallery:
    sizes, sets = rows[by].value_counts(), rows.groupby(by)
    shown = sizes.head(MAX_SETS).items()
    return Gallery(len(sizes), [(size, sets.get_group(key).head(photos).to_dict("records")) for key, size in shown])
