"""How many planted copies land in their original's group, beside plain pHash.

    python benchmarks/duplicates.py FOLDER [--copies 50] [--seed 0]

FOLDER holds species folders and is only read. The copies go through the same code as `mineralid audit`.
`measure` times the search for neighbours by embedding, beside an exhaustive search.
"""

import io
import random
import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import faiss
import imagehash
import numpy as np
import pandas as pd
import typer
from PIL import Image, ImageDraw, ImageEnhance, ImageOps

from mineralid import config
from mineralid.data.duplicates.candidates import NEIGHBOURS, embedding_neighbours
from mineralid.data.photos import BadPhoto, normalise, pixels
from mineralid.data.sources.tree import read_tree

PHASH_DISTANCE = 10  # imagededup's default
WORDS = ["a", "fine", "specimen", "from", "the", "old", "mine", "with", "bright", "crystals", "5 cm", "sold"]


def resized(image: Image.Image, draw: random.Random) -> Image.Image:
    return ImageOps.scale(image, draw.uniform(0.4, 0.8))


def recompressed(image: Image.Image, draw: random.Random) -> Image.Image:
    image.save(file := io.BytesIO(), "JPEG", quality=draw.randint(15, 50))
    return Image.open(file)


def mirrored(image: Image.Image, draw: random.Random) -> Image.Image:
    return draw.choice([ImageOps.mirror, ImageOps.flip])(image)


def turned(image: Image.Image, draw: random.Random) -> Image.Image:
    return image.rotate(draw.choice([90, 180, 270]), expand=True)


def tilted(image: Image.Image, draw: random.Random) -> Image.Image:
    return image.rotate(draw.choice([-1, 1]) * draw.uniform(3, 20), Image.Resampling.BICUBIC)


def cropped(image: Image.Image, draw: random.Random) -> Image.Image:
    width, height = (round(side * draw.uniform(0.6, 0.9)) for side in image.size)
    left, top = draw.randint(0, image.width - width), draw.randint(0, image.height - height)
    return image.crop((left, top, left + width, top + height))


def bordered(image: Image.Image, draw: random.Random) -> Image.Image:
    sides = tuple(round(side * draw.uniform(0.03, 0.2)) for side in image.size)
    return ImageOps.expand(image, sides, draw.choice(["white", "black", "grey", "navy"]))


def watermarked(image: Image.Image, draw: random.Random) -> Image.Image:
    marked, place = (
        image.copy(),
        (image.width * draw.uniform(0.02, 0.3), image.height * draw.uniform(0.1, 0.85)),
    )
    layer = Image.new("L", image.size)
    ImageDraw.Draw(layer).text(place, "© Rock Shop", draw.randint(130, 255), font_size=image.width // 9)
    marked.paste(draw.choice(["white", "black", "red"]), mask=layer)
    return marked


def retouched(image: Image.Image, draw: random.Random) -> Image.Image:
    for enhancer in (ImageEnhance.Brightness, ImageEnhance.Contrast, ImageEnhance.Color):
        image = enhancer(image).enhance(draw.uniform(0.8, 1.25))
    return image


def two_edits(image: Image.Image, draw: random.Random) -> Image.Image:
    first, second = draw.sample(SIMPLE_EDITS, 2)
    return second(first(image, draw), draw)


def screenshot(image: Image.Image, draw: random.Random) -> Image.Image:
    """A page as tall as a phone's, with text below the photo."""
    page, top = Image.new("RGB", (image.width + 20, round(2.1 * (image.width + 20))), "white"), draw.randint(20, 120)
    page.paste(image, (10, top))
    lines = (" ".join(draw.choices(WORDS, k=7)) for _ in range(30))
    ImageDraw.Draw(page).text((10, top + image.height + 10), "\n".join(lines), "black", font_size=14, spacing=8)
    return page


SIMPLE_EDITS = [resized, recompressed, mirrored, turned, tilted, cropped, bordered, watermarked, retouched]
EDITS: list[Callable[[Image.Image, random.Random], Image.Image]] = [*SIMPLE_EDITS, two_edits, screenshot]


def plant(folder: Path, work: Path, copies: int, seed: int) -> pd.DataFrame:
    """Write a manifest of the folder's photos and their copies. Each copy has another original, if it can."""
    photos = [{"path": str(folder / item.path), "label": item.label} for item in read_tree(folder) if item.path]
    draw, planted = random.Random(seed), []
    originals = draw.sample(photos, len(photos))
    for number in range(copies * len(EDITS)):
        photo, edit = originals[number % len(originals)], EDITS[number % len(EDITS)]
        try:
            original = pixels(normalise(Path(photo["path"])))
        except BadPhoto:
            continue
        copy, path = edit(original, draw), work / f"{number}.jpg"
        copy.save(path, quality=85)
        found = imagehash.phash(original) - imagehash.phash(Image.open(path)) <= PHASH_DISTANCE
        planted.append(photo | {"path": str(path), "original": photo["path"], "edit": edit.__name__, "pHash": found})
    pd.DataFrame(photos + planted)[["path", "label"]].to_csv(work / "manifest.csv", index=False)
    return pd.DataFrame(planted)


def report(planted: pd.DataFrame, table: pd.DataFrame) -> None:
    for column, name in (("group", "same group"), ("picture", "known as a copy")):
        planted[name] = planted.path.map(table[column]) == planted.original.map(table[column])
    recall = planted.groupby("edit", sort=False)[["same group", "known as a copy", "pHash"]].mean()
    recall.loc[f"all {len(planted)}"] = planted[recall.columns].mean()
    print(recall.to_string(float_format="{:.1%}".format))

    given = table[table.status != "rejected"].drop(planted.path, errors="ignore")
    print(f"\n{given.picture.duplicated().sum()} of the folder's own {len(given)} photos were taken for copies:")
    for _, same in given[given.picture.duplicated(keep=False)].groupby("picture"):
        print(" = ".join(same.index))


def main(folder: Path, copies: int = 50, seed: int = 0) -> None:
    from mineralid.audit.run import prepare

    with TemporaryDirectory() as scratch:
        work = Path(scratch)
        planted = plant(folder.resolve(), work, copies, seed)
        _, table = prepare(config.load(overrides={"data.source": str(work / "manifest.csv")}), work)
        report(planted, pd.read_parquet(table).set_index("source"))


def made_up_embeddings(count: int) -> np.ndarray:
    """Unit vectors as wide as DINOv2-small's, in loose clusters."""
    draw = np.random.default_rng(0)
    vectors = draw.standard_normal((count, 384), np.float32)
    vectors += draw.standard_normal((400, 384), np.float32)[draw.integers(400, size=count)]
    faiss.normalize_L2(vectors)
    return vectors


def measure() -> list[tuple[str, str, float, float]]:
    vectors = made_up_embeddings(30_000)
    start = time.perf_counter()
    embedding_neighbours(vectors)
    middle = time.perf_counter()
    faiss.knn(vectors, vectors, NEIGHBOURS + 1, faiss.METRIC_INNER_PRODUCT)
    end = time.perf_counter()
    return [(f"Neighbours by embedding among {len(vectors):,}", "Exhaustive FAISS", middle - start, end - middle)]


if __name__ == "__main__":
    typer.run(main)
