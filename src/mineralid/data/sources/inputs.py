"""One input as its source gave it, and the listing that holds them all."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from mineralid.files import atomic

PART_NAMES = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("val", "valid", "validation", "dev"), "val"),
    **dict.fromkeys(("test", "testing"), "test"),
}
PART_SUFFIX = re.compile(r"[ _-]?(set|data|dataset|split|images|photos)$")


@dataclass
class Input:
    source: str  # as the user would recognise it
    label: str = ""
    path: str = ""  # relative to the source's folder, unless the manifest made it absolute
    url: str = ""
    group: str = ""
    split: str = ""
    fold: int | None = None
    sha256: str = ""  # what the manifest expects
    digest: str = ""  # what the local file holds
    reason: str = ""  # why it is rejected; empty for as long as it is not


@lru_cache
def part_named(name: str) -> str:
    """The part that a folder or a cell names, such as `Validation` or `train_set`, or nothing."""
    return PART_NAMES.get(PART_SUFFIX.sub("", name.lower()), "")


def write_listing(inputs: Iterable[Input], listing: Path) -> None:
    """One JSON object a line, without the fields that are empty."""
    with atomic(listing) as scratch, scratch.open("w", encoding="ascii", newline="\n") as file:
        for item in inputs:
            filled = {key: value for key, value in vars(item).items() if value not in ("", None)}
            file.write(json.dumps({"source": item.source} | filled) + "\n")


def read_listing(listing: Path) -> list[Input]:
    with listing.open("rb") as file:
        return [Input(**json.loads(line)) for line in file]


def source_folder(source: str) -> Path:
    """The folder that the inputs' paths are relative to."""
    path = Path(source).expanduser()
    return path if path.is_dir() else path.parent
