"""What is kept of each photo while pairs are checked, about 16 kB, and the check itself."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from mineralid.data.duplicates import views
from mineralid.data.duplicates.align import Alignment, align_frames, align_keypoints, stretch
from mineralid.data.duplicates.links import Kind, Link
from mineralid.data.duplicates.verify import compare
from mineralid.data.store import PhotoStore
from mineralid.parallel import thread_map
from mineralid.progress import track

MIRROR = 1  # a turn


class Prints:
    """Photos are numbered by their place in `order`."""

    def __init__(self, store: PhotoStore, order: np.ndarray) -> None:
        self._read = lambda photo: store.read(order[photo])
        self._colour = lru_cache(64)(lambda photo: views.view(self._read(photo), colour=True)[0])
        described = track(thread_map(self._describe, range(len(order))), "Hashing", len(order))
        self._thumbnails, self._keypoints, hashes, contents = zip(*described, strict=True)
        self.hashes = np.array(hashes)  # (photos, turns, 8)
        self.contents = np.array(contents)

    def links(self, a: int, others: list[int]) -> list[Link]:
        # Keypoints survive any rotation, but not a mirror.
        mirrored = views.keypoints(views.turned(views.view(self._read(a))[0], MIRROR))
        return [link for b in others if (link := self._link(a, b, mirrored))]

    def _describe(self, photo: int) -> tuple[np.ndarray, views.Keypoints, np.ndarray, float]:
        grey, content = views.view(self._read(photo))
        small = views.thumbnail(grey)
        hashes = np.stack([views.phash(views.turned(small, turn)) for turn in range(8)])
        return small, views.keypoints(grey), hashes, content

    def _link(self, a: int, b: int, mirrored: views.Keypoints) -> Link | None:
        links = []
        for alignment in self._alignments(a, b, mirrored):
            if found := compare(self._colour(a), self._colour(b), alignment):
                links.append(Link(a, b, *found))
                # No further tries: a regular backdrop also fits when it is shifted until the specimens are hidden.
                if links[-1].kind in (Kind.COPY, Kind.SURROUNDINGS):
                    return links[-1]
        return min(links, key=lambda link: (link.kind, -link.strength), default=None)

    def _alignments(self, a: int, b: int, mirrored: views.Keypoints) -> Iterator[Alignment]:
        if (turn := align_frames(self._thumbnails[a], self._thumbnails[b])) is not None:
            yield stretch(self._colour(a), self._colour(b), turn)
        for turn, points in ((0, self._keypoints[a]), (MIRROR, mirrored)):
            if alignment := align_keypoints(points, self._keypoints[b], turn):
                yield alignment
