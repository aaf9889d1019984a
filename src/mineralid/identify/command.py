"""`mineralid identify`: from files and folders to answers on stdout, and notices on stderr."""

import os
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from mineralid.data.folders import relative_names
from mineralid.data.photos import BadPhoto
from mineralid.errors import UserError
from mineralid.files import write_bytes
from mineralid.identify.answer import Answer
from mineralid.identify.hardness import Hardness
from mineralid.identify.identifier import Identifier
from mineralid.identify.output import WRITERS, printable
from mineralid.identify.scorers import Look
from mineralid.identify.web.sections import answer_section, explained_page
from mineralid.progress import notice, track

MOST_EXPLAINED = 100

Named = tuple[str, Look]
Judged = tuple[list[Named], Answer]


@dataclass(frozen=True)
class Question:
    top: int
    style: str
    specimen: bool
    hardness: str | None
    page: Path | None  # for the explanations


def identify(paths: list[Path], model: Path, hardness_table: Path | None, question: Question) -> None:
    hardness = None if question.hardness is None else Hardness.parse(question.hardness)
    files = find_photos(paths)
    if question.page:
        _check_page(question.page, len(files))
    identifier = Identifier(model, hardness_table)
    if identifier.caveat:
        notice(identifier.caveat)
    if hardness and (unlisted := identifier.without_hardness):
        notice(printable(f"No hardness is known for {', '.join(unlisted)}, so the test does not count against them."))

    out = sys.stdout  # A progress bar takes `sys.stdout` over.
    looks = _readable(identifier, files)
    looks = chain([next(looks)], looks)  # If no photo is readable, nothing is written.
    specimens = [list(looks)] if question.specimen else ([look] for look in looks)
    judged: Iterable[Judged] = ((each, identifier.judge([look for _, look in each], hardness)) for each in specimens)
    if question.page:
        judged = list(judged)  # The page needs them again.
    answers = ((" + ".join(source for source, _ in photos), answer) for photos, answer in judged)
    WRITERS[question.style](answers, question.top, out)
    if question.page:
        sections = [answer_section(identifier, *each, hardness, question.top, explain=True) for each in judged]
        write_bytes(question.page, explained_page(sections, identifier.caveat).encode())
        notice(f"The explanations are in {question.page}.")


def find_photos(paths: list[Path]) -> list[tuple[str, Path]]:
    """Each file, and its name in the output: as it was typed, or relative to the folder if only one was given."""
    files: list[Path] = []
    for path in paths:
        files += [path / name for name in relative_names(path)] if path.is_dir() else [path]
    if not files:
        raise UserError(f"there is no file in {', '.join(map(str, paths))}")
    names = [file.relative_to(paths[0]) for file in files] if len(paths) == 1 and paths[0].is_dir() else files
    sources = (os.fsencode(name.as_posix()).decode(errors="backslashreplace") for name in names)
    return list(zip(sources, files, strict=True))


def _readable(identifier: Identifier, files: list[tuple[str, Path]]) -> Iterator[Named]:
    looks = track(identifier.look(file for _, file in files), "Identifying", len(files), shown=not sys.stdout.isatty())
    skipped = 0
    for (source, _), look in zip(files, looks, strict=True):
        if isinstance(look, BadPhoto):
            skipped += 1
            notice(printable(f"Skipped {source}: {look}"))
        else:
            yield source, look
    if skipped == len(files):
        raise UserError("there is no readable photo to identify")


def _check_page(page: Path, photos: int) -> None:
    if os.path.lexists(page):
        raise UserError(f"{page} already exists: give --explain a new name")
    if photos > MOST_EXPLAINED:
        raise UserError(f"--explain takes up to {MOST_EXPLAINED} photos, and there are {photos:,}")
