"""A manifest in any format, as rows of text. Nothing here turns `001` into a number or `NA` into a gap."""

import csv
import io
import json
import math
from collections.abc import Callable, Iterable
from itertools import islice
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

from mineralid.data.sources.columns import HEADER_WITHIN, Row, is_location, known_names, marks_photos
from mineralid.errors import UserError

DELIMITERS = ",;\t|"
OTHER_FORMATS = (".xls", ".ods", ".numbers", ".zip", ".gz", ".tar", ".7z", ".jpg", ".jpeg", ".png")


def read_rows(manifest: Path, encoding: str) -> list[Row]:
    """Every row, blank ones included, so that messages can give a row's number."""
    suffix = manifest.suffix.lower()
    if suffix in OTHER_FORMATS:
        raise UserError("a source is a folder, or a manifest in CSV, TSV, JSON, JSON Lines, Parquet or xlsx")
    try:
        if suffix in BINARY_READERS:
            return BINARY_READERS[suffix](manifest)
        return TEXT_READERS.get(suffix, _delimited)(_text(manifest, encoding))
    except (ValueError, KeyError, csv.Error, BadZipFile) as error:
        raise UserError(f"not valid {suffix.lstrip('.') or 'csv'}: {' '.join(str(error).split())}") from None


def _text(manifest: Path, encoding: str) -> str:
    try:
        return manifest.read_text(encoding).lstrip("\ufeff")
    except UnicodeError:
        raise UserError(
            f"the text is not {encoding}: save it as UTF-8, or set data.encoding (such as cp1252 or utf-16)"
        ) from None
    except LookupError:
        raise UserError(f"data.encoding is {encoding!r}, which is not an encoding") from None


def _delimited(text: str) -> list[Row]:
    def rows(delimiter: str) -> Iterable[Row]:
        return csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)

    def fit(delimiter: str) -> tuple[int, int, int]:
        # `csv.Sniffer` is misled by titles and by ragged rows, and crawls have both.
        split = [_cells(row) for row in islice(rows(delimiter), HEADER_WITHIN) if len(row) > 1]
        photos = sum(any(map(is_location, row)) for row in split)
        return max(map(known_names, split), default=0), photos, len(split)

    delimiter = max(DELIMITERS, key=fit)
    table = list(rows(delimiter))
    if broken := _swallowing_row(table, delimiter):
        raise UserError(
            f"row {broken} opens a quotation mark, which swallows the rows after it: remove the mark, "
            "or put its cell on one line"
        )
    return list(map(_cells, table))


def _swallowing_row(table: list[Row], delimiter: str) -> int | None:
    """As after a stray quotation mark, or between two ditto marks. A long note has no photo where rows have theirs."""
    long = [(number, at, cell) for number, row in enumerate(table, 1) for at, cell in enumerate(row) if "\n" in cell]
    if not long:
        return None
    expected = {at for row in table for at, cell in enumerate(row) if "\n" not in cell and marks_photos(cell.strip())}
    for number, column, cell in long:
        rows = (line.split(delimiter) for line in (delimiter * column + cell).split("\n") if delimiter in line)
        found = {at for row in rows for at, inner in enumerate(_cells(row)) if is_location(inner)}
        if delimiter in cell and (found & expected if expected else found):
            return number
    return None


def _json(text: str) -> list[Row]:
    value = json.loads(text, parse_float=_number)
    if isinstance(value, dict):  # Such as {"version": 1, "photos": [...]}
        lists = [inner for inner in value.values() if isinstance(inner, list)]
        value = lists[0] if len(lists) == 1 else value
    return _records(value)


def _json_lines(text: str) -> list[Row]:
    records = []
    for number, line in enumerate(text.split("\n"), start=1):
        try:
            records += [json.loads(line, parse_float=_number)] if line.strip() else []
        except json.JSONDecodeError as error:
            raise UserError(f"line {number} is not valid JSON: {error.msg}") from None
    return _records(records)


def _number(text: str) -> str:
    return text.removesuffix(".0")


def _parquet(manifest: Path) -> list[Row]:
    from pyarrow import parquet

    with parquet.ParquetFile(manifest) as file:
        return _records(file.read().to_pylist())


def _workbook(manifest: Path) -> list[Row]:
    import openpyxl

    sheets = {}
    with manifest.open("rb") as file:
        for sheet in openpyxl.load_workbook(file, read_only=True, data_only=True).worksheets:
            sheet.reset_dimensions()  # Some programs write a wrong size.
            sheets[sheet.title] = [_cells(row) for row in sheet.values]
    listing = [name for name, rows in sheets.items() if sum(any(map(is_location, row)) for row in rows) > 1]
    if len(listing) > 1:
        raise UserError(f"several sheets list photos ({', '.join(listing)}): put them on one")
    return sheets[listing[0]] if listing else max(sheets.values(), key=len)


def _records(records: Any) -> list[Row]:
    if not isinstance(records, list) or not all(isinstance(record, dict) for record in records):
        raise UserError('expected a list of records, such as [{"path": "1.jpg", "label": "quartz"}]')
    names = list(dict.fromkeys(name for record in records for name in record))
    return [_cells(names), *(_cells(map(record.get, names)) for record in records)]


def _cells(values: Iterable[Any]) -> Row:
    return [value.strip() if isinstance(value, str) else _cell(value) for value in values]


def _cell(value: Any) -> str:
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    if isinstance(value, list):
        return ", ".join(_cells(value))
    return _number(str(value))


BINARY_READERS: dict[str, Callable[[Path], list[Row]]] = {
    ".parquet": _parquet,
    ".pq": _parquet,
    ".xlsx": _workbook,
    ".xlsm": _workbook,
}
TEXT_READERS: dict[str, Callable[[str], list[Row]]] = {
    ".json": _json,
    ".jsonl": _json_lines,
    ".ndjson": _json_lines,
}
