import io

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFilter, ImageOps

from mineralid.data.duplicates import candidates
from mineralid.data.duplicates.links import MAX_SHOTS, Kind, Link, join_links
from tests.data.helpers import audited, encoded, specimen, write_files


def watermarked(image):
    ImageDraw.Draw(image).text((70, 170), "Rock Shop", "white", font_size=20)
    return image


COLOURS = ["red", "green", "blue", "gold", "black", "white"]
EDITS = {
    "resized": lambda image: ImageOps.scale(image, 0.5),
    "recompressed": lambda image: Image.open(io.BytesIO(encoded(image, quality=20))),
    "mirrored": ImageOps.mirror,
    "turned": lambda image: image.rotate(90, expand=True),
    "tilted": lambda image: image.rotate(12, Image.Resampling.BICUBIC, fillcolor="white"),
    "cropped": lambda image: image.crop((70, 50, 270, 220)),
    "cropped and mirrored": lambda image: ImageOps.flip(image.crop((60, 30, 260, 200))),
    "bordered": lambda image: ImageOps.expand(image, 40, "black"),
    "watermarked": watermarked,
}


def alike(store):
    """Embeddings that tell nothing apart."""
    return np.ones((len(store), 4), np.float32)


def run(work, photos, **options):
    table = audited(
        write_files(work / "photos", {f"x/{name}": photo for name, photo in photos.items()}), work, **options
    )
    return table.rename(index=lambda source: source.removeprefix("x/"))


@pytest.fixture(scope="module")
def planted(tmp_path_factory):
    originals = {f"before {name}": specimen(seed) for seed, name in enumerate(EDITS)}
    copies = {name: edit(originals[f"before {name}"].copy()) for name, edit in EDITS.items()}
    return run(tmp_path_factory.mktemp("planted"), originals | copies)


@pytest.mark.parametrize("edit", EDITS)
def test_a_copy_joins_its_original_and_nothing_else(edit, planted):
    group = planted[planted.group == planted.group[edit]]
    assert set(group.index) == {edit, f"before {edit}"}
    assert sorted(group.status) == ["duplicate", "kept"]


@pytest.mark.parametrize("edit", ["resized", "cropped", "bordered"])
def test_the_best_copy_is_kept(edit, planted):
    assert planted.reason[edit] == f"copy of x/before {edit}"


@pytest.mark.parametrize("ground", ["white", "black", None])
def test_a_plain_or_transparent_ground_joins_nothing(ground, tmp_path):
    table = run(tmp_path, {str(seed): specimen(seed, ground=ground) for seed in range(6)}, embed=alike)
    assert table.group.is_unique


def test_an_edited_copy_does_not_count_towards_the_minimum(tmp_path):
    files = {"x/a": specimen(0), "x/b": specimen(1), "y/a": specimen(2), "y/b": EDITS["resized"](specimen(2))}
    table = audited(write_files(tmp_path / "photos", files), tmp_path, min_count=2)
    assert table.status.tolist() == ["kept", "kept", "rejected", "duplicate"]
    assert table.reason["y/a"] == "its species has fewer than 2 photos (data.min_count)"


def test_blank_photos_are_not_copies_of_each_other(tmp_path):
    table = run(tmp_path, {colour: Image.new("RGB", (64, 64), colour) for colour in ("red", "green", "white")})
    assert table.group.is_unique


@pytest.mark.parametrize("height", [0.15, 0.3])
@pytest.mark.parametrize("smooth", [False, True])
def test_specimens_before_one_backdrop_are_all_kept_apart(height, smooth, tmp_path):
    backdrop, side = specimen(99, (480, 384)).crop((100, 80, 380, 304)), round(224 * height / 0.8)
    photos = {str(seed): backdrop.copy() for seed in range(6)}
    for colour, (seed, photo) in zip(COLOURS, photos.items(), strict=True):
        lump = specimen(int(seed), ground=None).resize((side, side))
        photo.paste(Image.new("RGB", lump.size, colour) if smooth else lump, (140 - side // 2, 112 - side // 2), lump)
    table = run(tmp_path, photos)
    assert set(table.status) == {"kept"}
    assert table.group.is_unique


def test_small_specimens_on_graph_paper_are_all_kept_apart(tmp_path):
    paper = Image.new("RGB", (512, 384), "linen")
    for at in range(0, 512, 24):
        paper.paste("steelblue", (at, 0, at + 2, 384))
        paper.paste("steelblue", (0, at, 512, at + 2))
    photos = {str(seed): paper.copy() for seed in range(6)}
    for seed, photo in enumerate(photos.values()):
        lump = specimen(seed, ground=None).resize((38, 38))  # 8% of the frame's height, without its margin
        photo.paste(lump, (220 + 7 * seed, 170), lump)
    table = run(tmp_path, photos)
    assert set(table.status) == {"kept"}
    assert table.group.is_unique


@pytest.mark.parametrize("seed", range(3))
def test_a_photo_in_a_screenshot_is_in_its_originals_group(seed, tmp_path):
    photo, page = specimen(seed, (560, 450)).crop((120, 97, 440, 353)), Image.new("RGB", (340, 720), "white")
    page.paste(photo, (10, 120))
    ImageDraw.Draw(page).text((10, 390), "Fine specimen from the old mine, 5 cm\n" * 16, "black", font_size=17)
    assert run(tmp_path, {"photo": photo, "page": page}).group.nunique() == 1


def test_a_copy_under_a_solid_logo_is_kept_in_its_group(tmp_path):
    marked = specimen(0)
    marked.paste("red", (140, 100, 190, 150))
    table = run(tmp_path, {"first": specimen(0), "marked": marked})
    assert set(table.status) == {"kept"}
    assert table.group.nunique() == 1


def test_a_shared_watermark_makes_no_giant_group(tmp_path):
    photos = {str(seed): specimen(seed).filter(ImageFilter.GaussianBlur(6)) for seed in range(MAX_SHOTS + 2)}
    for photo in photos.values():
        ImageDraw.Draw(photo).text((45, 30), "Rock Shop\n" * 4, "white", font_size=46)
    table = run(tmp_path, photos)
    assert set(table.status) == {"kept"}
    assert table.group.value_counts().max() <= MAX_SHOTS


def test_a_specimen_shot_forty_times_is_one_group(tmp_path):
    first = specimen(0)
    views = np.random.default_rng(0).uniform(-1, 1, (40, 8)) * [0.1, 0.1, 10, 0.1, 0.1, 10, 5e-4, 5e-4]
    shots = [
        first.transform(first.size, Image.Transform.PERSPECTIVE, view.tolist(), 3, fillcolor="white")
        for view in views + np.eye(3).ravel()[:8]
    ]
    table = run(tmp_path, dict(enumerate([*shots, specimen(1)])))
    assert table.group.value_counts().tolist() == [40, 1]
    assert table.picture.nunique() > 2 * MAX_SHOTS


def test_a_second_shot_is_kept_in_the_same_group(tmp_path):
    first = specimen(0)
    second = first.transform(first.size, Image.Transform.PERSPECTIVE, (1.05, 0.08, -12, 0, 1.08, -4, 0, 0.0006), 3)
    table = run(tmp_path, {"first": first, "second": second, "other": specimen(1)})
    assert set(table.status) == {"kept"}
    assert table.group["first"] == table.group["second"] != table.group["other"]


def test_hashes_find_a_turned_copy_when_embeddings_do_not(tmp_path):
    def apart(store):  # The two copies come last, and point opposite ways.
        return np.array([[0, 1]] * (len(store) - 2) + [[1, 0], [-1, 0]], np.float32)

    photos = {str(seed): specimen(seed) for seed in range(7)}
    table = run(tmp_path, photos | {"turned": photos["6"].rotate(90, expand=True)}, embed=apart)
    assert table.picture["turned"] == table.picture["6"]


def test_a_crowd_of_copies_is_one_picture_whatever_the_order_of_the_files(tmp_path):
    photos = [specimen(0).crop((50 + 3 * step, 40, 240 + 3 * step, 210)) for step in range(12)] + [specimen(1)]
    forward = run(tmp_path / "a", {f"{at:02}": photo for at, photo in enumerate(photos)})
    backward = run(tmp_path / "b", {f"{at:02}": photo for at, photo in enumerate(photos[::-1])})[::-1]
    assert forward.picture.value_counts().tolist() == [12, 1]
    assert (
        forward[["status", "group", "split"]].values.tolist() == backward[["status", "group", "split"]].values.tolist()
    )


def test_a_chain_of_weak_links_ends_but_copies_stay_together():
    links = [Link(photo, photo + 1, Kind.COPY if photo >= 100 else Kind.WEAK) for photo in range(129)]
    pictures, specimens, _ = join_links(130, links)
    assert len(set(pictures)) == 101
    assert max(len(set(pictures[specimens == group])) for group in set(specimens)) == MAX_SHOTS


def test_weak_links_add_a_stray_shot_to_a_large_group_but_not_another_large_group():
    links = [Link(photo, photo + 1, Kind.WEAK if photo in (39, 79) else Kind.STRONG) for photo in range(80)]
    sets = join_links(82, [*links, Link(80, 81, Kind.GUESS)])
    assert sets.specimen.tolist() == 40 * [0] + 41 * [40] + [81]
    assert sets.lookalike.tolist() == 40 * [0] + 42 * [40]


def test_the_hash_search_is_exact_up_to_its_distance():
    bits = np.random.default_rng(0).integers(2, size=(200, 64), dtype=np.uint8)
    for distance, found in (
        (candidates.HASH_DISTANCE, range(200)),
        (candidates.HASH_DISTANCE + 1, [-1] * 200),
    ):
        flips = np.random.default_rng(1).permuted(np.tile(np.arange(64) < distance, (200, 1)), axis=1)
        queries = np.packbits(bits ^ flips, axis=1)[:, None]
        assert candidates.hash_neighbours(np.packbits(bits, axis=1), queries)[:, 0].tolist() == list(found)


@pytest.mark.parametrize("exact_up_to", [0, 10_000])
def test_only_a_pair_that_stands_out_is_one_specimen(exact_up_to, monkeypatch):
    monkeypatch.setattr(candidates, "EXACT_UP_TO", exact_up_to)
    vectors = np.random.default_rng(0).normal(10, 1, (2000, 64))  # Every cosine is near 0.99.
    vectors[7] = vectors[3] + 0.1 * vectors[7]
    assert candidates.standouts(*candidates.embedding_neighbours(vectors)) == {(3, 7)}
