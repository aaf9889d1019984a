"""Tables of Mohs ranges: the one that is shipped, and a user's own."""

import re
from itertools import zip_longest
from pathlib import Path

from mineralid.data.labels import species_key
from mineralid.data.sources.formats import read_rows
from mineralid.errors import UserError
from mineralid.identify.hardness import Hardness

SHIPPED = Path(__file__).with_name("hardness.csv")
TEXT, SHEETS = (".csv", ".tsv", ".txt"), (".xlsx", ".xlsm")
MAX_MEGABYTES = 10
HEADINGS = {  # The first pattern that a heading matches gives its role.
    "low": r"\b(low|lower|min|minimum|from)\b",
    "high": r"\b(high|higher|upper|max|maximum|to)\b",
    "hardness": r"\b(hardness|mohs)\b",
    "species": r"\b(species|minerals?|name|label)\b",
}
DATE = re.compile(r"\d{4}-\d\d-\d\d|\d+[/.]\d+[/.]\d+|\d+[-. ]+[a-z]{3}\b|[a-z]{3}[- ]\d", re.IGNORECASE)


def ranges_of(species: list[str], own: Path | None = None) -> list[Hardness | None]:
    """Each species' range, if a table has it. The user's own entries win."""
    table = read_table(SHIPPED) | (read_table(own) if own else {})
    return [table.get(species_key(name)) for name in species]


def read_table(path: Path) -> dict[str, Hardness]:
    try:
        return _entries(_rows(path))
    except UserError as error:
        raise UserError(f"{path}: {error}") from None


def _rows(path: Path) -> list[list[str]]:
    if path.suffix.lower() not in TEXT + SHEETS:
        raise UserError("save the hardness table as CSV, TSV or xlsx")
    if not path.is_file():
        raise UserError("there is no such file")
    if path.stat().st_size > MAX_MEGABYTES * 1e6:
        raise UserError(f"a hardness table may have up to {MAX_MEGABYTES} MB")
    if path.suffix.lower() in TEXT:
        try:
            path.read_bytes().decode()
        except UnicodeError:  # `read_rows` would advise a setting that only manifests have.
            raise UserError("the text is in another encoding: save it as UTF-8") from None
    return read_rows(path, "utf-8")


def _entries(rows: list[list[str]]) -> dict[str, Hardness]:
    start, columns = _header(rows)
    table: dict[str, Hardness] = {}
    for number, row in enumerate(rows[start:], start + 1):
        cells = {role: row[column] for role, column in columns.items() if column < len(row) and row[column]}
        try:
            if any(cell.isdigit() for cell, heading in zip_longest(row, rows[start - 1], fillvalue="") if not heading):
                raise UserError("it has a number under no heading: put quotes round a value with a comma")
            _add(table, cells)
        except UserError as error:
            raise UserError(f"row {number}: {error}") from None
    if not table:
        raise UserError("no row gives a hardness")
    return table


def _header(rows: list[list[str]]) -> tuple[int, dict[str, int]]:
    """The number of the row that names the columns, and each role's column."""
    for number, row in enumerate(rows, 1):
        roles = [_role(cell) for cell in row]
        if "species" in roles and ("hardness" in roles or {"low", "high"} <= set(roles)):
            if twice := [cell for cell, role in zip(row, roles, strict=True) if role and roles.count(role) > 1]:
                raise UserError(f"the columns {twice[0]!r} and {twice[1]!r} are ambiguous: rename one")
            return number, {role: column for column, role in enumerate(roles) if role}
    raise UserError("it needs a header: species,hardness or species,low,high")


def _role(heading: str) -> str | None:
    return next((role for role, pattern in HEADINGS.items() if re.search(pattern, species_key(heading))), None)


def _add(table: dict[str, Hardness], cells: dict[str, str]) -> None:
    name = cells.pop("species", None)
    values = [cells[role] for role in ("low", "high") if role in cells] or list(cells.values())
    if not values:
        return
    if not name:
        raise UserError("it has a hardness but no species")
    if DATE.match(values[0]):
        raise UserError(f"{values[0]!r} is a date, which spreadsheets make of a range such as 5-6: write 5 to 6")
    hardness = Hardness(Hardness.parse(values[0]).low, Hardness.parse(values[-1]).high)
    if table.setdefault(species_key(name), hardness) != hardness:
        raise UserError(f"{name!r} already has another hardness")
