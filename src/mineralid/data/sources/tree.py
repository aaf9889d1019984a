"""A folder of species folders. `train/`, `val/` and `test/` may stand around them or inside them."""

import os
from collections import Counter
from pathlib import Path

from mineralid.data.folders import relative_names
from mineralid.data.sources.inputs import Input, part_named
from mineralid.progress import notice


def read_tree(folder: Path) -> list[Input]:
    paths = relative_names(folder)
    depth = _species_depth([_without_parts(_text(path).split("/")[:-1]) for path in paths])
    return [_input(path, depth) for path in paths]


def _species_depth(nests: list[list[str]]) -> int:
    """Below any folder that wraps all the others, such as `images/`."""
    for depth in range(max(map(len, nests), default=0)):
        names = Counter(nest[depth] for nest in nests if len(nest) > depth)
        if depth and 2 * names.total() <= len(nests):  # One species, with a few photos in folders.
            break
        if len(names) > 1:
            if depth:
                wrapper = "/".join(max(nests, key=len)[:depth])
                notice(f"All the folders lie in {wrapper}, so the folders inside it are taken for the species.")
            return depth
    return 0


def _input(path: str, depth: int) -> Input:
    source = _text(path)
    folders = source.split("/")[:-1]
    species = _without_parts(folders)[depth:]
    if not species:
        return Input(source, reason="not in a species folder")
    split = next(filter(None, map(part_named, folders[: depth + 2])), "")
    return Input(source, label=species[0], path=path, split=split)


def _without_parts(folders: list[str]) -> list[str]:
    return [name for name in folders if not part_named(name)]


def _text(path: str) -> str:
    return os.fsencode(path).decode(errors="backslashreplace")  # A file's name need not be valid text.
