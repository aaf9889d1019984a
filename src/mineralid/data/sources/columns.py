"""Finds a manifest's header, and which column holds what. Where that is ambiguous, it asks."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from string import digits

from mineralid.data.settings import Columns
from mineralid.data.sources.inputs import part_named
from mineralid.errors import UserError

Row = list[str]

HEADER_WITHIN = 100  # rows
# Without case, spaces or punctuation. A column that has the role's own name wins over these.
SYNONYMS = {
    "path": "file filename filepath image imagefile imagename imagepath img imgpath photo photopath picture",
    "url": "imageurl imgurl photourl pictureurl link imagelink photolink uri src",
    "label": "labels species speciesname mineral minerals mineralname mineralspecies class classname category",
    "group": "groupid specimen specimenid",
    "split": "subset partition",
    "fold": "kfold",
    "sha256": "sha256sum",
}
ROLES = {name: role for role, names in SYNONYMS.items() for name in (role, *names.split())}
LOCATIONS = ("path", "url")
# These may hold a class such as silicates, where another column seems to name the mineral.
VAGUE_LABELS = ("class", "classname", "category")
NAMES_A_MINERAL = re.compile(r"^(specimen|sample)?name$|mineral|species")

ADDRESS = re.compile(r"[a-z][a-z0-9+.-]+://|data:|file:", re.IGNORECASE)
PHOTO_NAME = re.compile(r".\.(jpe?g|jfif|png|webp|hei[cf]|avif|tiff?|bmp|gif|mpo)$", re.IGNORECASE)


@dataclass(frozen=True)
class Layout:
    header: Row  # empty if there is none
    start: int  # the first row of data
    columns: dict[str, int]  # by role
    overflow: int | None  # cells from this column on are not expected; they name more minerals

    def name(self, column: int) -> str:
        return repr(self.header[column]) if column in _filled(self.header) else f"column {column + 1}"

    def summary(self) -> str:
        used = ", ".join(f"the {role} from {self.name(column)}" for role, column in self.columns.items())
        ignored = [self.name(column) for column in _filled(self.header) if column not in self.columns.values()]
        return f"read {used}" + (f"; ignored {', '.join(ignored)}" if ignored else "")


def is_location(cell: str) -> bool:
    return bool(ADDRESS.match(cell) or PHOTO_NAME.search(cell))


def marks_photos(cell: str) -> bool:
    """A photo's path or address, or the heading of a column of them."""
    return is_location(cell) or ROLES.get(_plain(cell)) in LOCATIONS


def known_names(row: Row) -> int:
    return sum(_plain(cell) in ROLES for cell in row)


def find_layout(rows: list[Row], named: Columns) -> Layout:
    settled = named.model_dump(exclude_none=True)
    given = {role: name for role, name in settled.items() if name is not False}
    top = rows[:HEADER_WITHIN]
    at = _find_header(top, {_plain(name) for name in given.values() if not name.isdigit()})
    if at is None:
        header, start = [], _first_photo(top) or 0
    else:
        header, start = rows[at], at + 1
    table = _Table(header, [row for row in rows[start:] if any(row)])
    if not table.body:
        raise UserError("it lists no photos")
    if len(table.all) == 1:
        raise UserError("it has one column, but needs a path and a label with a comma, semicolon, tab or | between")

    columns = {role: table.named(role, name) for role, name in given.items()}
    _add_others(columns, table, set(settled))
    if header:
        return Layout(header, start, columns, overflow=max(_filled(header) + list(columns.values())) + 1)
    return Layout(header, start, columns, overflow=None if "label" in given else max(columns.values()) + 1)


def _add_others(columns: dict[str, int], table: "_Table", settled: set[str]) -> None:
    """The roles that the settings leave open: by the columns' names, or else by what they hold."""
    if settled.intersection(LOCATIONS):  # To name one is to leave out the other.
        settled = settled.union(LOCATIONS)
    for role in SYNONYMS:
        if role not in settled and (column := table.recognised(role, columns)) is not None:
            columns[role] = column
    has_photos = any(table.holds_photos(columns[role]) for role in LOCATIONS if role in columns)
    if "path" not in settled and not has_photos:
        columns |= table.photos_by_content(columns)
    if "split" not in settled and "split" not in columns:
        columns |= table.split_by_content(columns)
    if "label" not in columns:
        columns["label"] = table.label_by_elimination(columns)


def _find_header(rows: list[Row], given: set[str]) -> int | None:
    """The row that names the most columns, or else the row above the first photo, unless that is a title."""
    names = [
        0 if any(map(is_location, row)) else known_names(row) + sum(_plain(cell) in given for cell in row)
        for row in rows
    ]
    if max(names, default=0) >= 2:
        return names.index(max(names))
    if any(names) and max(map(len, rows)) == 1:  # A single column has no title to be mistaken for.
        return names.index(1)
    above = [at for at, row in enumerate(rows[: _first_photo(rows)]) if len(_filled(row)) > 1]
    if _first_photo(rows) is None:
        return above[0] if above and (any(names) or not given) else None
    return above[-1] if above else None


def _first_photo(rows: list[Row]) -> int | None:
    return next((at for at, row in enumerate(rows) if len(row) > 1 and any(map(is_location, row))), None)


def _filled(row: Row) -> list[int]:
    return [column for column, cell in enumerate(row) if cell]


def _plain(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())


class _Table:
    def __init__(self, header: Row, body: list[Row]) -> None:
        self.header, self.body = header, body
        self.all = list(range(max(map(len, [header, *body]))))

    def named(self, role: str, name: str) -> int:
        matches = [column for column, cell in enumerate(self.header) if cell == name] or [
            column for column, cell in enumerate(self.header) if _plain(cell) == _plain(name)
        ]
        if len(matches) == 1:
            return matches[0]
        if name.isdecimal() and int(name) - 1 in self.all:
            return int(name) - 1
        raise UserError(f"data.columns.{role} is {name!r}, but the columns are {self._describe(self.all)}")

    def recognised(self, role: str, taken: dict[str, int]) -> int | None:
        free = {at: _plain(cell) for at, cell in enumerate(self.header) if at not in taken.values()}
        matches = [at for at, name in free.items() if name == role]
        matches = matches or [at for at, name in free.items() if ROLES.get(name) == role]
        if not matches:
            return None
        if role in LOCATIONS:
            numbered = [at for at, name in free.items() if name.rstrip(digits) == free[matches[0]]]  # photo2
            matches = list(filter(self.holds_photos, sorted({*matches, *numbered}))) or matches
        if free[matches[0]] in VAGUE_LABELS:
            rivals = [at for at, name in free.items() if NAMES_A_MINERAL.search(name) and not self.holds_photos(at)]
            matches = sorted({*matches, *rivals})
        return self._only(role, matches)

    def holds_photos(self, column: int) -> bool:
        return self._mostly(is_location, column)

    def photos_by_content(self, taken: dict[str, int]) -> dict[str, int]:
        matches = [at for at in self.all if at not in taken.values() and self.holds_photos(at)]
        if not matches and taken.keys() & LOCATIONS:
            return {}  # Named as such, but the files have no extensions.
        return {"path": self._only("path", matches)}

    def split_by_content(self, taken: dict[str, int]) -> dict[str, int]:
        matches = [at for at in self.all if at not in taken.values() and self._mostly(part_named, at)]
        least = min(len(self.body), 3)  # A stray "test" among the notes is no split.
        matches = [at for at in matches if len(self._cells(at)) >= least]
        return {"split": self._only("split", matches)} if matches else {}

    def label_by_elimination(self, taken: dict[str, int]) -> int:
        free = [at for at in self.all if at not in taken.values() and self._cells(at)]
        if not self.header:  # Crawls put a specimen's other minerals in further cells, on some rows.
            free = free[:1] + [at for at in free[1:] if not self._continues(free[0], at)]
        return self._only("label", free)

    def _continues(self, first: int, column: int) -> bool:
        cells = self._cells(column)
        return 2 * len(cells) <= len(self.body) or not set(cells).isdisjoint(self._cells(first))

    def _mostly(self, fits: Callable[[str], object], column: int) -> bool:
        cells = self._cells(column)
        return 2 * len(list(filter(fits, cells))) > len(cells)

    def _cells(self, column: int) -> list[str]:
        return [row[column] for row in self.body if column < len(row) and row[column]]

    def _only(self, role: str, matches: list[int]) -> int:
        if len(matches) == 1:
            return matches[0]
        what = "photos' paths or addresses" if role in LOCATIONS else f"{role}s"
        problem = "several columns could hold" if matches else "no column seems to hold"
        choices = self._describe(matches or self.all)
        advice = ", or give each photo a row of its own" if matches and role in LOCATIONS else ""
        raise UserError(f"{problem} the {what}: set data.columns.{role} to one of {choices}{advice}")

    def _describe(self, columns: list[int]) -> str:
        def describe(at: int) -> str:
            if at < len(self.header) and self.header[at] and self.header.count(self.header[at]) == 1:
                return repr(self.header[at][:40])
            return f"{at + 1} (which starts {next(iter(self._cells(at)), '')[:40]!r})"

        return ", ".join(map(describe, columns[:20]))
