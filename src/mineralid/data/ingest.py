"""The `ingest` stage: decode each input once into the store, or record why not."""

from collections import Counter, defaultdict
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
from pyarrow import parquet

from mineralid.data.downloads import cache
from mineralid.data.labels import resolve_labels, too_rare
from mineralid.data.photos import BadPhoto, normalise_with_area, pixels
from mineralid.data.settings import DataSettings
from mineralid.data.sources.faults import fail_on_disk_fault
from mineralid.data.sources.inputs import Input, read_listing, source_folder
from mineralid.data.store import INPUTS, new_store
from mineralid.errors import UserError
from mineralid.files import atomic, file_digest
from mineralid.parallel import thread_map
from mineralid.progress import notice, track

MIN_SIDE = 8  # Anything smaller is a spacer or a tracking pixel.
PLACEHOLDER_ADDRESSES = 5
PLACEHOLDER_ADDRESSES_ACROSS_SPECIES = 3

SCHEMA = pa.schema(
    [
        *((name, pa.string()) for name in ("source", "label", "reason", "group", "split")),
        *((name, pa.int64()) for name in ("fold", "photo", "area", "size")),
    ]
)


class Stored(NamedTuple):
    photo: int = -1  # its index in the store
    area: int = 0  # pixels in the original
    size: int = 0  # bytes in the original


def ingest(settings: DataSettings, listing: Path, store_dir: Path) -> None:
    inputs = read_listing(listing)
    resolve_labels(inputs, settings)
    # Once before the work, so that nothing is fetched for a species that cannot reach the count.
    _reject_rare(inputs, list(range(len(inputs))), settings.min_count)
    if remote := [item for item in inputs if item.url and not item.reason]:
        from mineralid.data.downloads.crawl import download

        download(remote, settings.downloads)

    folder = source_folder(settings.source)
    with new_store(store_dir) as store:
        decoded = track(thread_map(lambda item: _decode(item, folder), inputs), "Decoding", len(inputs))
        stored = [Stored(store.add(photo[0]), *photo[1:]) if photo else Stored() for photo in decoded]
        photos = [entry.photo for entry in stored]
        _reject_placeholders(inputs, photos)
        _reject_rare(inputs, photos, settings.min_count)
        _summarise(inputs)
    rows = [vars(item) | entry._asdict() for item, entry in zip(inputs, stored, strict=True)]
    schema = SCHEMA.with_metadata({"min_count": str(settings.min_count)})  # `split` counts again, without the copies.
    with atomic(store_dir / INPUTS) as scratch:
        parquet.write_table(pa.Table.from_pylist(rows, schema), scratch)


def _decode(item: Input, folder: Path) -> tuple[bytes, int, int] | None:
    if item.path and item.sha256 and item.sha256 != item.digest:
        item.reason = item.reason or "its sha256 differs from the manifest's"
    if item.reason:
        return None
    original = cache.require(item.url, item.sha256) if item.url else folder / item.path
    # A file that was there for the scan and has gone since fails the stage here: its disk may come back.
    size = len(original) if isinstance(original, bytes) else original.stat().st_size
    try:
        photo, area = normalise_with_area(original)
    except BadPhoto as error:
        if isinstance(original, Path):
            _rule_out_the_disk(original, error)
        item.reason = str(error)
        return None
    if min(pixels(photo).size) < MIN_SIDE:
        item.reason = f"too small or too narrow: under {MIN_SIDE} pixels"
        return None
    return photo, area, size


def _rule_out_the_disk(path: Path, error: BadPhoto) -> None:
    fail_on_disk_fault(error.__cause__, path)
    with suppress(PermissionError):
        file_digest(path)  # Some decoders report a failed read as damage. This raises if the disk is at fault.


def _reject_placeholders(inputs: list[Input], photos: list[int]) -> None:
    """Servers answer for a missing photo with one "no image" picture, and call it a success."""
    behind = defaultdict(list)
    for item, photo in zip(inputs, photos, strict=True):
        if item.url and not item.reason:
            behind[photo].append(item)
    for items in behind.values():
        one_species = len({item.label for item in items}) == 1
        limit = PLACEHOLDER_ADDRESSES if one_species else PLACEHOLDER_ADDRESSES_ACROSS_SPECIES
        if len({item.url for item in items}) >= limit:
            for item in items:
                item.reason = "a placeholder: the same picture is behind many addresses"


def _reject_rare(inputs: list[Input], photos: list[int], min_count: int) -> None:
    distinct = {(item.label, photo) for item, photo in zip(inputs, photos, strict=True) if not item.reason}
    counts = Counter(label for label, _ in distinct)
    for item in inputs:
        if not item.reason and counts[item.label] < min_count:
            item.reason = too_rare(min_count)


def _summarise(inputs: list[Input]) -> None:
    reasons = Counter(item.reason for item in inputs if item.reason)
    commonest = "; ".join(f"{reason} ({count:,})" for reason, count in reasons.most_common(4))
    if reasons.total() == len(inputs):
        raise UserError(
            f"none of the {len(inputs):,} inputs is usable, starting with {inputs[0].source!r}: {commonest}"
        )
    if reasons:
        notice(f"Rejected {reasons.total():,} of {len(inputs):,} inputs: {commonest}")
