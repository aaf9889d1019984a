import json
import os
import shutil
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

from mineralid import BadPhoto, Identifier, UserError
from mineralid.identify.heat import evidence, paint
from mineralid.identify.scorers import open_scorer
from mineralid.models.view import View
from tests import tiny
from tests.identify.helpers import assert_agree, assert_refused, run


def test_the_api_agrees_with_the_report(identifier, test_photos, expected):
    assert_agree([(each.species, each.probability) for each in identifier.identify_each(test_photos)], expected)


def test_paths_bytes_and_images_get_one_answer(identifier, quartz):
    answer = identifier.identify(quartz)
    for photo in (str(quartz), quartz.read_bytes(), Image.open(quartz), Image.open(quartz).convert("RGB")):
        assert identifier.identify(photo) == answer
    assert sum(answer.probabilities.values()) == pytest.approx(1)
    assert answer.shortlist[0] == answer.species == "quartz"


def test_a_bad_photo_keeps_its_place_among_the_answers(identifier, quartz):
    first, second, third = identifier.identify_each([b"", quartz, "absent.jpg"])
    assert (str(first), second, str(third)) == ("empty file", identifier.identify(quartz), "file not found")
    with pytest.raises(BadPhoto, match="photo 2: empty file"):
        identifier.identify(quartz, b"")
    with pytest.raises(UserError, match="no photo"):
        identifier.identify()


def test_a_list_for_a_photo_and_a_photo_for_a_list_are_refused(identifier, quartz):
    with pytest.raises(UserError, match="a path, bytes or a PIL image, not list"):
        identifier.identify([quartz, quartz])
    for one in (str(quartz.parent), quartz.parent, quartz.read_bytes()):
        with pytest.raises(UserError, match="in a list"):
            identifier.identify_each(one)


def test_a_species_with_a_slash_is_learned_and_named(tiny_settings, tiny_photos, tmp_path):
    changes = {"data.aliases": {"quartz": "a/b"}, "variants": ["baseline"]}
    workspace = tiny.run_stages(tiny_settings(changes), tmp_path)
    done = run("identify", tiny_photos / "quartz/00.jpg", "--model", workspace.models / "baseline", "--format", "json")
    assert json.loads(done.stdout)[0]["top"][0]["species"] == "a/b"
    assert ",a/b,a/b," in (workspace.reports / "predictions.csv").read_text()


def test_repeating_a_photo_adds_no_certainty(identifier, quartz):
    once, thrice = identifier.identify(quartz), identifier.identify(quartz, quartz, quartz)
    assert thrice.probabilities == pytest.approx(once.probabilities, abs=1e-5)
    assert (thrice.shortlist, thrice.unknown) == (once.shortlist, once.unknown)


def test_photos_that_disagree_make_a_specimen_less_certain(identifier, quartz, tiny_photos):
    other = tiny_photos / "Monazite-(Ce)/00.jpg"
    both = identifier.identify(quartz, other)
    assert both == identifier.identify(other, quartz)
    assert both.probability < min(identifier.identify(photo).probability for photo in (quartz, other))


def test_a_training_photo_is_most_like_itself(identifier, tiny_photos, expected):
    source = next(name for name in (f"quartz/{number:02}.jpg" for number in range(30)) if name not in expected)
    similar = identifier.explain(tiny_photos / source).similar
    assert (similar[0].source, similar[0].species) == (source, "quartz")
    assert similar[0].similarity == pytest.approx(1, abs=1e-3)
    assert [each.similarity for each in similar] == sorted((each.similarity for each in similar), reverse=True)


def test_evidence_lies_on_the_half_that_shows_the_species(identifier):
    photo = Image.new("RGB", (96, 96), tiny.COLOURS[0])
    photo.paste(tiny.COLOURS[1], (48, 0, 96, 96))
    look = next(identifier.look([photo]))
    score, view = open_scorer(identifier.model), identifier.model.card.extractor.view
    for species, side in (("quartz", 0), ("Monazite-(Ce)", 1)):
        grid = evidence(score, view, look, identifier.species.index(species))
        assert np.argmax([half.sum() for half in np.hsplit(grid, 2)]) == side


def test_the_heat_map_glows_where_the_evidence_is():
    grid = np.array([[-1.0, 3], [0, 0]])
    picture = paint(Image.new("RGB", (200, 100), "grey"), View(size=32, crop=1), grid)
    red, _, blue = picture.getpixel((140, 10))
    assert red > blue + 80
    for elsewhere in ((60, 90), (190, 10)):
        assert len(set(picture.getpixel(elsewhere))) == 1


def test_a_copied_model_works_alone_and_without_heavy_imports(model, quartz, identifier, tmp_path):
    shutil.copytree(model, tmp_path / "copy")
    script = """
import json, sys
sys.modules.update(dict.fromkeys(["torch", "transformers", "pandas", "dvc", "mlflow"]))
from mineralid import Identifier
model = Identifier("copy")
why = model.explain(sys.argv[1])
print(json.dumps([model.identify(sys.argv[1]).probability, why.heat_map.size, why.similar]))
"""
    output = subprocess.check_output([sys.executable, "-c", script, quartz], cwd=tmp_path)
    assert json.loads(output) == [pytest.approx(identifier.identify(quartz).probability), [96, 72], []]


def test_a_store_that_changes_never_shows_the_wrong_photo(trained, model, quartz, tmp_path):
    shutil.copytree(model, tmp_path / "models/copy")
    store = shutil.copytree(trained.store, tmp_path / "work/store")
    identifier = Identifier(tmp_path / "models/copy")
    assert identifier.explain(quartz).similar
    (store / "photos.bin").write_bytes(b"\0" + (store / "photos.bin").read_bytes())
    assert identifier.explain(quartz).similar == []


def test_a_backbone_that_cannot_be_fetched_is_named(model, quartz, tmp_path):
    card = shutil.copytree(model, tmp_path / "copy") / "model.json"
    values = json.loads(card.read_text())
    values["extractor"]["backbone"] = "someone/backbone"
    card.write_text(json.dumps(values))
    done = run("identify", quartz, "--model", card.parent, env=os.environ | {"HF_HOME": str(tmp_path)})
    assert_refused(done, "hf download someone/backbone")
