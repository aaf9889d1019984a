"""Answers as HTML, for the web page and for `identify --explain`."""

from collections.abc import Sequence

from mineralid.data.photos import pixels
from mineralid.identify.answer import Answer
from mineralid.identify.hardness import Hardness
from mineralid.identify.identifier import Identifier
from mineralid.identify.scorers import Look
from mineralid.pages import render

TEMPLATES = "identify/web/templates"


def answer_section(
    identifier: Identifier,
    photos: Sequence[tuple[str, Look]],
    answer: Answer,
    hardness: Hardness | None,
    top: int,
    explain: bool,
) -> str:
    """One specimen's answer, and with `explain` the explanation of each of its photos."""
    explained = [
        (name, pixels(look.stored), identifier.explain_look(look, answer.species)) for name, look in photos if explain
    ]
    ranges = dict(zip(identifier.species, identifier.ranges, strict=True))
    values = {"answer": answer, "top": top, "hardness": hardness, "ranges": ranges, "explained": explained}
    return render(f"{TEMPLATES}/answer.html", photos=len(photos), **values)


def explained_page(sections: Sequence[str], caveat: str) -> str:
    return render(f"{TEMPLATES}/explained.html", sections=sections, caveat=caveat)
