"""The Python API. The command, the page and the MLflow model all answer through it."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import tee
from os import PathLike
from pathlib import Path

import numpy as np
from PIL import Image

from mineralid.data.photos import BadPhoto, normalise
from mineralid.errors import UserError
from mineralid.identify import DEFAULT_MODEL
from mineralid.identify.answer import Answer
from mineralid.identify.explanation import Explanation, LocalPhotos
from mineralid.identify.hardness import Hardness, Measured
from mineralid.identify.heat import heat_map
from mineralid.identify.mohs import ranges_of
from mineralid.identify.scorers import Look, open_scorer
from mineralid.models.confidence import similarity
from mineralid.models.saved import SavedModel
from mineralid.parallel import thread_map
from mineralid.workspace import Workspace

Location = str | PathLike[str]
Photo = Location | bytes | Image.Image
ONE_PHOTO = (str, PathLike, bytes, Image.Image)

SYNTHETIC = "This model was trained on the synthetic sample, so it says nothing about real specimens."


class Identifier:
    """A model folder, ready to answer. Threads may share it. It keeps no photo that it is given."""

    def __init__(self, model: Location = DEFAULT_MODEL, hardness_table: Location | None = None) -> None:
        self.folder = Path(model).resolve()
        self.model = SavedModel.load(Path(model))
        self.species = self.model.card.species
        self.ranges = ranges_of(self.species, Path(hardness_table) if hardness_table else None)
        self._score = open_scorer(self.model)

    @property
    def caveat(self) -> str:
        """What must be said with every answer, if anything."""
        return SYNTHETIC if self.model.card.synthetic else ""

    @property
    def without_hardness(self) -> list[str]:
        """The species that no table has a range for."""
        return [name for name, known in zip(self.species, self.ranges, strict=True) if known is None]

    def identify(self, *photos: Photo, hardness: Measured | None = None) -> Answer:
        """One answer for one photo, or for several of one specimen. Raises `BadPhoto` if any is unreadable."""
        return self.judge(self._look_at_all(photos), hardness)

    def identify_each(self, photos: Iterable[Photo], hardness: Measured | None = None) -> Iterator[Answer | BadPhoto]:
        """An answer for each photo, in order and on all cores. An unreadable one gives its `BadPhoto` instead."""
        return (look if isinstance(look, BadPhoto) else self.judge([look], hardness) for look in self.look(photos))

    def explain(self, photo: Photo, species: str | None = None) -> Explanation:
        """Where the evidence for `species` lies, by default the likeliest, and which training photos look alike."""
        looks = self._look_at_all([photo])
        return self.explain_look(looks[0], species or self.judge(looks).species)

    def look(self, photos: Iterable[Photo]) -> Iterator[Look | BadPhoto]:
        """The slow step. `judge` and `explain_look` can share its results."""
        if isinstance(photos, ONE_PHOTO):
            raise UserError("give several photos in a list, or a folder's as Path(folder).iterdir()")
        decoded, to_score = tee(thread_map(_decode, photos))
        looks = self._score(stored for stored in to_score if isinstance(stored, bytes))
        return (stored if isinstance(stored, BadPhoto) else next(looks) for stored in decoded)

    def judge(self, looks: Sequence[Look], hardness: Measured | None = None) -> Answer:
        if not looks:
            raise UserError("there is no photo to identify")
        measured = None if hardness is None else Hardness.parse(hardness)
        fit = np.array([measured.fit(known) if measured else 1.0 for known in self.ranges])
        return Answer.weigh(self.model.card, _mean_logits(looks), self.familiarity(looks), fit)

    def familiarity(self, looks: Sequence[Look]) -> float:
        """The score behind "none of these"."""
        similarities = similarity(np.stack([look.features for look in looks]), self.model.gallery.features)
        plausibility = np.mean([look.plausibility for look in looks])
        return float(self.model.card.calibration.familiarity(_mean_logits(looks), similarities.mean(), plausibility))

    def explain_look(self, look: Look, species: str) -> Explanation:
        if species not in self.species:
            raise UserError(f"the model does not know {species!r}")
        picture = heat_map(self._score, self.model.card.extractor.view, look, self.species.index(species))
        return Explanation(species, picture, self._local_photos.like(look.features))

    @cached_property
    def _local_photos(self) -> LocalPhotos:
        return LocalPhotos(self.model, Workspace(self.folder.parent.parent).store)

    def _look_at_all(self, photos: Sequence[Photo]) -> list[Look]:
        looks = []
        for number, (photo, look) in enumerate(zip(photos, self.look(photos), strict=True), 1):
            if isinstance(look, BadPhoto):
                raise BadPhoto(f"{photo if isinstance(photo, str | PathLike) else f'photo {number}'}: {look}")
            looks.append(look)
        return looks


def _mean_logits(looks: Sequence[Look]) -> np.ndarray:
    """Photos of one specimen are not independent evidence, and a sum would make every answer certain."""
    return np.mean([look.logits for look in looks], axis=0)


def _decode(photo: Photo) -> bytes | BadPhoto:
    if not isinstance(photo, ONE_PHOTO):
        return BadPhoto(f"a photo is a path, bytes or a PIL image, not {type(photo).__name__}")
    given = photo if isinstance(photo, bytes | Image.Image) else Path(photo)
    try:
        return normalise(given)
    except BadPhoto as error:
        return BadPhoto(str(error))  # Without its traceback, whose frames hold the photo.
