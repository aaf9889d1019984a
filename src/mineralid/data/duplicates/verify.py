"""Compares the detail of two photos where one lies over the other. Plain areas count neither way."""

from dataclasses import dataclass

import cv2
import numpy as np

from mineralid.data.duplicates.align import Alignment
from mineralid.data.duplicates.links import Kind
from mineralid.data.duplicates.views import turned

BLOCK = 16  # pixels
MIN_DETAIL = 1.0  # grey levels, root mean square
MIN_LIKENESS = 0.2
PATCH = 21  # pixels: wider than the strokes of a watermark
SMALL_PATCH = 11  # narrower than a small specimen, but a bold letter fills it too
TWO_SMALL_SPECIMENS = 750  # pixels in all; a line of such letters covers more


@dataclass(frozen=True)
class Overlay:
    overlap: float = 0  # the share in common, of the photo that has less in common
    agreement: float = 0  # the share of the detailed blocks that match, the middle counting most
    likeness: float = 0  # the median correlation of those blocks
    tint: float = 0  # the mean difference in colour, in levels
    foreign: float = 0  # how much of the worst patch shows other detail
    covered: bool = False  # a patch near the middle differs throughout, as where another specimen stands

    @property
    def one_picture(self) -> bool:
        """Strict, because a copy is dropped. One that falls short is kept, in its original's group."""
        alike = self.likeness > 0.94 and self.agreement > 0.65 and self.tint < 15
        return alike and self.overlap > 0.35 and self.foreign < 0.6 and not self.covered

    @property
    def kind_of_shot(self) -> Kind:
        if self.covered:
            return Kind.SURROUNDINGS if self.likeness > 0.8 else Kind.WEAK
        return Kind.STRONG if self.agreement > 0.6 and self.overlap > 0.5 and self.tint < 15 else Kind.WEAK


def compare(a: np.ndarray, b: np.ndarray, alignment: Alignment) -> tuple[Kind, float] | None:
    """What the photos have in common, if anything, and their likeness."""
    a = np.ascontiguousarray(turned(a, alignment.turn))
    laid = _overlay(a, b, np.vstack([alignment.matrix, [0, 0, 1]]))
    if laid.one_picture:
        return Kind.COPY, laid.likeness
    if laid.likeness <= (MIN_LIKENESS if alignment.matches >= 10 else 2 * MIN_LIKENESS):
        return None
    if alignment.perspective is not None:
        laid = max(laid, _overlay(a, b, alignment.perspective), key=lambda overlay: overlay.likeness)
    return laid.kind_of_shot, laid.likeness


def _overlay(a: np.ndarray, b: np.ndarray, matrix: np.ndarray) -> Overlay:
    laid, shared, overlap = _lay(a, b, matrix)
    x, y = _detail(laid), _detail(b)
    products = x * x, y * y, x * y
    xx, yy, xy = map(_blocks, products)
    detailed = (_blocks(shared) > 0.9) & (np.maximum(xx, yy) > MIN_DETAIL**2)
    if detailed.sum() < 4:
        return Overlay()
    correlation = (xy / np.sqrt(xx * yy + 1e-6))[detailed]
    weights = np.outer(*(np.hanning(blocks + 4)[2:-2] for blocks in detailed.shape))[detailed]
    agreement, likeness = float(np.average(correlation > 0.7, weights=weights)), float(np.median(correlation))
    if likeness <= MIN_LIKENESS:
        return Overlay()
    tint, foreign = _tint(laid, b, detailed), _foreign(shared, *products)
    return Overlay(overlap, agreement, likeness, tint, foreign, _covered(laid, b, shared > 0))


def _lay(a: np.ndarray, b: np.ndarray, matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
    """`a` in the frame of `b`, the part of that frame which it covers, and their overlap."""
    size = b.shape[1], b.shape[0]
    laid = cv2.warpPerspective(a, matrix, size, borderMode=cv2.BORDER_REPLICATE)
    shared = cv2.warpPerspective(np.ones(a.shape[:2], np.float32), matrix, size, flags=cv2.INTER_NEAREST)
    area_of_a = a.shape[0] * a.shape[1] * abs(np.linalg.det(matrix[:2, :2]))
    return laid, shared, float(shared.sum() / max(shared.size, area_of_a))


def _detail(pixels: np.ndarray) -> np.ndarray:
    """What lies between the noise of compression and the broad shading that all specimens share."""
    grey = cv2.cvtColor(pixels, cv2.COLOR_BGR2GRAY).astype(np.float32)
    return cv2.GaussianBlur(grey, (0, 0), 1.3) - cv2.GaussianBlur(grey, (0, 0), 3.5)


def _blocks(values: np.ndarray, side: int = BLOCK) -> np.ndarray:
    rows, columns = values.shape[0] // side, values.shape[1] // side
    return cv2.resize(values[: rows * side, : columns * side], (columns, rows), interpolation=cv2.INTER_AREA)


def _tint(a: np.ndarray, b: np.ndarray, where: np.ndarray) -> float:
    colours = [_blocks(pixels)[where].astype(np.float32) for pixels in (a, b)]
    x, y = (colour - colour.mean(axis=1, keepdims=True) for colour in colours)
    if _either_grey(x, y):
        return 0
    return float(np.abs(x - y).max(axis=1).mean())


def _foreign(*maps: np.ndarray) -> float:
    """Both photos have detail there, but not the same. A watermark is thin, or is detail in one photo only."""
    shared, xx, yy, xy = (_blocks(values, BLOCK // 2) for values in maps)
    both = np.minimum(xx, yy) > np.maximum(MIN_DETAIL**2, np.maximum(xx, yy) / 16)
    differs = (shared > 0.9) & both & (xy < 0.6 * np.sqrt(xx * yy))
    return float(cv2.blur(differs.astype(np.float32), (4, 4), borderType=cv2.BORDER_CONSTANT).max())


def _covered(a: np.ndarray, b: np.ndarray, shared: np.ndarray) -> bool:
    """With a fixed camera, only the specimen differs. Between the strokes of a watermark, the picture shows."""
    (light_a, colour_a), (light_b, colour_b) = _light_and_colour(a), _light_and_colour(b)
    # Allow for a change of contrast, brightness or saturation in the whole photo.
    light = light_a * (light_b[shared].std() + 1) / (light_a[shared].std() + 1) - light_b
    light = np.abs(light - np.median(light[shared]))
    saturation = np.abs(colour_a[shared]).mean(), np.abs(colour_b[shared]).mean()
    colour = np.abs(colour_a * np.clip((saturation[1] + 0.1) / (saturation[0] + 0.1), 0.5, 2) - colour_b).max(axis=2)
    difference = light if _either_grey(colour_a, colour_b) else np.maximum(light, colour)
    noise = min(float(np.median(light[shared])), 5)  # Any more is another picture, as under a shared watermark.
    differs, clearly = (shared & (difference > levels + 3 * noise) for levels in (6, 12))
    little_else = (_density(clearly, SMALL_PATCH) > 0.4).sum() < TWO_SMALL_SPECIMENS  # Thin lines do not count.
    return _fullest(differs, PATCH) > 0.75 or (bool(little_else) and _fullest(differs, SMALL_PATCH) > 0.9)


def _density(marks: np.ndarray, side: int) -> np.ndarray:
    return cv2.blur(marks.astype(np.float32), (side, side))


def _fullest(marks: np.ndarray, side: int) -> float:
    """The share that is marked of the fullest square near the middle."""
    rows, columns = (length // 8 for length in marks.shape)
    return float(_density(marks, side)[rows:-rows, columns:-columns].max())


def _light_and_colour(pixels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    values = cv2.cvtColor(cv2.GaussianBlur(pixels, (0, 0), 0.8), cv2.COLOR_BGR2YCrCb).astype(np.float32)
    return values[..., 0], values[..., 1:] - 128


def _either_grey(a: np.ndarray, b: np.ndarray) -> bool:
    """A greyscale copy has no colours to disagree with."""
    return bool(min(np.abs(a).max(), np.abs(b).max()) < 2)
