import errno
import json
import shutil
from pathlib import Path

import pytest

from mineralid.errors import UserError
from mineralid.evaluation.evaluate import evaluate
from mineralid.models.saved import SavedModel
from mineralid.workspace import Workspace


@pytest.fixture
def folder(trained, tmp_path):
    return shutil.copytree(trained.models / "feb-cfl-crt", tmp_path / "model")


def test_a_model_is_two_files_of_plain_data(folder):
    assert sorted(path.name for path in folder.iterdir()) == ["model.json", "weights.safetensors"]
    assert json.loads((folder / "model.json").read_text())["format"] == 2


@pytest.mark.parametrize("name", ["model.json", "weights.safetensors"])
@pytest.mark.parametrize("fault", ["missing", "cut short"])
def test_a_missing_or_damaged_file_is_named(name, fault, folder):
    if fault == "missing":
        (folder / name).unlink()
    else:
        (folder / name).write_bytes((folder / name).read_bytes()[:-40])
    with pytest.raises(UserError, match=name):
        SavedModel.load(folder)


@pytest.mark.parametrize(
    ("field", "values", "cause"),
    [
        ("species", list("abcde"), "has 5 entries under species, but its weights know 4"),
        ("species", list("abc"), "has 3 entries under species"),
        ("species", list("abca"), "names the species 'a' twice"),
        ("cutoffs", [0.5], "has 1 entries under cutoffs"),
    ],
)
def test_a_card_that_disagrees_with_its_weights_is_named(field, values, cause, folder):
    card = json.loads((folder / "model.json").read_text())
    (card if field in card else card["calibration"])[field] = values
    (folder / "model.json").write_text(json.dumps(card))
    with pytest.raises(UserError, match=f"model.json {cause}"):
        SavedModel.load(folder)


def test_a_card_that_does_not_say_is_not_synthetic():
    assert not SavedModel.load(Path(__file__).with_name("format-1")).card.synthetic


def test_a_newer_format_is_refused(folder):
    (folder / "model.json").write_text(json.dumps({"format": 3}))
    with pytest.raises(UserError, match="has format 3"):
        SavedModel.load(folder)


def test_the_last_good_models_survive_a_full_disk(trained, tiny_settings, tmp_path, monkeypatch):
    workspace = Workspace(shutil.copytree(trained.root, tmp_path / "copy"))
    write = Path.write_bytes

    def until_the_disk_fills(path, data):
        if path.parent.name == ".crt-new":
            write(path, data[:10])
            raise OSError(errno.ENOSPC, "No space left on device")
        return write(path, data)

    def models():
        return {path: path.read_bytes() for path in workspace.root.glob("models/*/*")}

    before = models()
    monkeypatch.setattr(Path, "write_bytes", until_the_disk_fills)
    with pytest.raises(OSError, match="No space"):
        evaluate(tiny_settings({"feb.tau": 2}), workspace)
    assert models() == before


def test_fewer_variants_remove_outdated_models_but_not_the_users_own(trained, tiny_settings, tmp_path):
    workspace = Workspace(shutil.copytree(trained.root, tmp_path / "copy"))
    shutil.copytree(workspace.models / "crt", workspace.models / "my-best")
    evaluate(tiny_settings({"variants": ["feb"]}), workspace)
    assert sorted(path.name for path in workspace.models.iterdir()) == ["feb", "my-best"]
    with pytest.raises(UserError, match=r"name one of .*feb, .*my-best"):
        SavedModel.load(workspace.models / "feb-cfl-crt")
