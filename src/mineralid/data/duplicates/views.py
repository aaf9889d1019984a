"""A photo as the duplicate search sees it: without its plain border, at a standard size."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from operator import attrgetter

import cv2
import imagehash
import numpy as np
from PIL import Image

AREA = 208 * 208  # pixels; the same for every photo, so that a copy differs in scale only by its crop
THUMBNAIL = 32
PLAIN = 20  # grey levels that a border may vary by
CORNERS = 2500  # found, of which the keypoints are chosen
KEYPOINTS = 400
CELL = 32  # pixels
PER_CELL = 14  # keypoints, before every other cell has had its turn
MARGIN = 12


@dataclass(frozen=True, slots=True)
class Keypoints:
    places: np.ndarray  # (n, 2) x and y
    descriptors: np.ndarray  # (n, 32) bytes


def view(stored: bytes, colour: bool = False) -> tuple[np.ndarray, float]:
    """The pixels, and the share of the frame that they came from."""
    data = np.frombuffer(stored, np.uint8)
    grey = np.asarray(cv2.imdecode(data, cv2.IMREAD_GRAYSCALE))
    inner = np.asarray(cv2.imdecode(data, cv2.IMREAD_COLOR)) if colour else grey
    inner = inner[_inside_border(grey)]
    height, width = inner.shape[:2]
    scale = (AREA / (height * width)) ** 0.5
    size = max(THUMBNAIL, round(width * scale)), max(THUMBNAIL, round(height * scale))
    return cv2.resize(inner, size, interpolation=cv2.INTER_LINEAR), height * width / grey.size


def thumbnail(grey: np.ndarray) -> np.ndarray:
    # In two steps, because averaging is fast only over whole blocks.
    blocks = cv2.resize(grey, (4 * THUMBNAIL, 4 * THUMBNAIL), interpolation=cv2.INTER_LINEAR)
    return cv2.resize(blocks, (THUMBNAIL, THUMBNAIL), interpolation=cv2.INTER_AREA)


def turned(pixels: np.ndarray, turn: int) -> np.ndarray:
    """One of the eight ways to turn and mirror a picture. The first leaves it as it is."""
    pixels = pixels.swapaxes(0, 1) if turn & 4 else pixels
    return pixels[:: -1 if turn & 2 else 1, :: -1 if turn & 1 else 1]


def phash(small: np.ndarray) -> np.ndarray:
    """(8,) bytes"""
    return np.packbits(imagehash.phash(Image.fromarray(small)).hash)


def keypoints(grey: np.ndarray) -> Keypoints:
    orb = cv2.ORB.create(
        CORNERS, scaleFactor=1.25, nlevels=5, edgeThreshold=MARGIN, scoreType=cv2.ORB_FAST_SCORE, fastThreshold=14
    )
    points, descriptors = orb.compute(grey, _cell_by_cell(orb.detect(grey))[:KEYPOINTS])
    if descriptors is None:
        return Keypoints(np.empty((0, 2), np.float16), np.empty((0, 32), np.uint8))
    return Keypoints(np.asarray(cv2.KeyPoint.convert(points), np.float16), descriptors)


def _cell_by_cell(corners: Sequence[cv2.KeyPoint]) -> list[cv2.KeyPoint]:
    """The strongest few of each cell, then the next few. By strength alone, any text would take all the keypoints."""
    ranks: dict[tuple[float, float], count[int]] = defaultdict(count)

    def turn(corner: cv2.KeyPoint) -> int:
        x, y = corner.pt
        return next(ranks[x // CELL, y // CELL]) // PER_CELL

    return sorted(sorted(corners, key=attrgetter("response"), reverse=True), key=turn)


def _inside_border(grey: np.ndarray) -> tuple[slice, slice]:
    top, bottom, left, right = 0, grey.shape[0], 0, grey.shape[1]
    for _ in range(3):  # A frame may surround a plain ground of another colour.
        inner = grey[top:bottom, left:right]
        rows, columns = (np.flatnonzero(_spread(inner, axis) > PLAIN) for axis in (1, 0))
        if len(rows) < THUMBNAIL or len(columns) < THUMBNAIL or (len(rows), len(columns)) == inner.shape:
            break
        # A pixel more on each side, where the border's edge is blurred.
        top, bottom = top + rows[0] + 1, top + rows[-1]
        left, right = left + columns[0] + 1, left + columns[-1]
    return slice(top, bottom), slice(left, right)


def _spread(grey: np.ndarray, axis: int) -> np.ndarray:
    return grey.max(axis) - grey.min(axis)
