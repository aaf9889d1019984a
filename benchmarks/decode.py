"""Decode, resize and hash, beside a Pillow and imagehash loop on the same number of threads.

Ours is the real `ingest`, which also converts colours and writes the store, and a pHash of each photo.
"""

import time
from pathlib import Path
from tempfile import TemporaryDirectory

import imagehash
import numpy as np
from PIL import Image, ImageOps

from mineralid.data.duplicates import views
from mineralid.data.ingest import ingest
from mineralid.data.photos import SHORT_SIDE
from mineralid.data.scan import scan
from mineralid.data.settings import DataSettings
from mineralid.data.store import PhotoStore
from mineralid.parallel import thread_map

KINDS = {"web photos (1024 x 768)": ((1024, 768), 200), "12-megapixel photos": ((4000, 3000), 24)}


def write_photos(folder: Path, size: tuple[int, int], count: int) -> None:
    """Detail at several scales, for about 2 bits a pixel at quality 90, as cameras give."""
    draw = np.random.default_rng(0)

    def noise(grain: int) -> Image.Image:
        values = draw.integers(256, size=(size[1] // grain, size[0] // grain, 3), dtype=np.uint8)
        return Image.fromarray(values).resize(size, Image.Resampling.BICUBIC)

    photo = Image.blend(Image.blend(noise(128), noise(16), 0.3), noise(2), 0.12)
    folder.mkdir(parents=True)
    for number in range(count):
        photo.paste("grey", (0, 0, 8 * number + 8, 64))  # Equal photos would be stored only once.
        photo.save(folder / f"{number}.jpg", quality=90)


def ours(settings: DataSettings, work: Path) -> list[np.ndarray]:
    ingest(settings, work / "listing", work / "store")
    store = PhotoStore(work / "store")
    return list(thread_map(lambda at: views.phash(views.thumbnail(views.view(store.read(at))[0])), range(len(store))))


def plain(path: Path) -> imagehash.ImageHash:
    with Image.open(path) as image:
        return imagehash.phash(ImageOps.cover(image.convert("RGB"), (SHORT_SIDE, SHORT_SIDE)))


def compare(size: tuple[int, int], count: int) -> tuple[float, float]:
    with TemporaryDirectory() as scratch:
        work = Path(scratch)
        write_photos(work / "photos" / "quartz", size, count)
        settings, paths = DataSettings(source=str(work / "photos")), sorted(work.glob("photos/*/*"))
        scan(settings, work / "listing")
        plain(paths[0])  # imagehash imports SciPy on its first call.
        start = time.perf_counter()
        ours(settings, work)
        middle = time.perf_counter()
        list(thread_map(plain, paths))
        return middle - start, time.perf_counter() - middle


def measure() -> list[tuple[str, str, float, float]]:
    return [
        (f"Decode, resize and hash {count} {kind}", "A Pillow and imagehash loop", *compare(size, count))
        for kind, (size, count) in KINDS.items()
    ]
