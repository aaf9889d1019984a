"""From labels as people write them to species."""

import re
import unicodedata
from collections import Counter

from mineralid.data.settings import DataSettings
from mineralid.data.sources.inputs import Input
from mineralid.progress import notice

BRACKETED = re.compile(r"(?<=.)\([^()]*\)")  # `Apatite-(Ca,F)` is one name.
SEPARATOR = re.compile(r"[,;|+&]|\s(?:and|with|on|in|/)\s", re.IGNORECASE)
# Full-width punctuation, and the ideographic and Arabic commas and semicolon, as ASCII.
PUNCTUATION = str.maketrans("\uff0c\uff1b\uff5c\uff0b\uff06\uff0f\uff08\uff09\u3001\uff64\u060c\u061b", ",;|+&/(),,,;")
STRAY = ",; \uff0c\uff1b\u3001\uff64\u060c\u061b"  # at either end of a label
VARIETY = re.compile(r"var(iety)?\b", re.IGNORECASE)  # So is `Quartz, var. amethyst`.
# How programs write a gap. `NA` is not among them: it is a name like any other.
GAPS = frozenset({"n/a", "#n/a", "nan", "<na>", "null", "\\n", "#ref!", "#value!"})
GAP_MARKS = "?-. \u2013\u2014\uff1f"  # and how people do
INVISIBLE = dict.fromkeys(map(ord, "\0\u200b\u2060\ufeff\u00ad"))


def tidy(label: str) -> str:
    return " ".join(unicodedata.normalize("NFC", label).translate(INVISIBLE).split())


def species_key(label: str) -> str:
    """Equal for all spellings of one species."""
    return tidy(label.replace("_", " ")).casefold()


def too_rare(min_count: int) -> str:
    return f"its species has fewer than {min_count} photos (data.min_count)"


def resolve_labels(inputs: list[Input], settings: DataSettings) -> None:
    """Give each species one spelling, and reject the inputs that do not name exactly one wanted species."""
    aliases = {species_key(alias): species_key(name) for alias, name in settings.aliases.items()}
    wanted = {aliases.get(key, key) for key in map(species_key, settings.species)}
    counts = Counter(item.label for item in inputs)
    named = {label: _species_named(label, aliases, wanted) for label in counts}
    spellings = _spellings(counts, settings)

    for item in inputs:
        species = named[item.label]
        item.label = spellings.get(min(species), min(species)) if len(species) == 1 else tidy(item.label)
        if not species:
            item.reason = item.reason or "no label"
        elif len(species) > 1:
            item.reason = "names several minerals"
        elif wanted and not species <= wanted:
            item.reason = "not in data.species"
    if absent := wanted.difference(*named.values()):
        notice(f"No photo is labelled {', '.join(sorted(absent))}, which data.species lists.")


def _species_named(label: str, aliases: dict[str, str], wanted: set[str]) -> set[str]:
    key = species_key(label)
    if key in aliases or key in wanted:
        return {aliases.get(key, key)}
    if key in GAPS or not key.strip(GAP_MARKS):
        return set()
    parts = [part.strip() for part in SEPARATOR.split(BRACKETED.sub("", key.translate(PUNCTUATION)))]
    names = [part for part in parts if part.lstrip("['\"")[:1].isalpha() and not VARIETY.match(part)]
    if len(names) > 1:
        return {aliases.get(name, name) for name in names}
    key = key.strip(STRAY)
    return {aliases.get(key, key)} if key else set()


def _spellings(counts: Counter[str], settings: DataSettings) -> dict[str, str]:
    """The settings' spelling of each species, or else the commonest. Later entries win."""
    tidied: Counter[str] = Counter()
    for label, count in counts.items():
        tidied[tidy(label).strip(STRAY)] += count
    labels = sorted(tidied, key=lambda label: (tidied[label], label))
    return {species_key(label): tidy(label) for label in [*labels, *settings.aliases.values(), *settings.species]}
