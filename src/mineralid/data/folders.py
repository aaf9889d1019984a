"""The files in a folder, without the clutter that operating systems and tools leave there."""

import os
from collections.abc import Iterator
from pathlib import Path

CLUTTER = frozenset(
    {
        *("__macosx", "icon\r", "@eadir", "@recycle", "#recycle", "#snapshot", "lost+found", "__pycache__"),
        *("thumbs.db", "ehthumbs.db", "desktop.ini", "$recycle.bin", "system volume information"),
    }
)
SIDECARS = (".xmp", ".aae", ".lnk", ":zone.identifier")


def is_clutter(name: str) -> bool:
    name = name.lower()
    return name.startswith((".", "~$")) or name in CLUTTER or name.endswith(SIDECARS)


def relative_names(folder: Path) -> list[str]:
    """Every file at any depth, sorted, with forward slashes. Names say nothing about whether a file is a photo."""
    return sorted(_walk(os.fspath(folder), "", frozenset()))


def _walk(folder: str, prefix: str, ancestors: frozenset[str]) -> Iterator[str]:
    real = os.path.realpath(folder)
    if real in ancestors:  # Links are followed, but not round in a circle.
        return
    with os.scandir(folder) as listing:
        entries = [entry for entry in listing if not is_clutter(entry.name)]
    for entry in entries:
        if os.path.isdir(entry):  # noqa: PTH112 (unlike `entry.is_dir`, it survives a link to itself)
            yield from _walk(entry.path, f"{prefix}{entry.name}/", ancestors | {real})
        elif entry.is_symlink() or entry.is_file():  # A broken link is listed, so that it gets its reason.
            yield prefix + entry.name
