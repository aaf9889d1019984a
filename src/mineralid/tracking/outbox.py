"""Runs that MLflow could not take. They keep copies of their files, since the next experiment overwrites those."""

import shutil
from pathlib import Path

from mineralid.files import atomic_folder
from mineralid.tracking.records import Record

RECORD = "record.json"


class Outbox:
    """A store's runs wait in `STORE/FINGERPRINT`. One in plain `FINGERPRINT` names no store, so any may take it."""

    def __init__(self, root: Path, store: str) -> None:
        self.root, self.folder = root, root / store

    def waiting(self) -> list[Record]:
        files = [file for folder in (self.root, self.folder) for file in folder.glob(f"[!.]*/{RECORD}")]
        files.sort(key=lambda file: file.stat().st_mtime)
        return [_placed(Record.model_validate_json(file.read_bytes()), file.parent) for file in files]

    def for_other_stores(self) -> int:
        return sum(file.parents[1] != self.folder for file in self.root.glob(f"*/[!.]*/{RECORD}"))

    def put(self, record: Record) -> None:
        if any((folder / record.fingerprint / RECORD).exists() for folder in (self.root, self.folder)):
            return
        with atomic_folder(self.folder / record.fingerprint) as folder:
            copy = _placed(record, folder)
            for (original, _), (target, _) in zip(record.files, copy.files, strict=True):
                target.parent.mkdir(exist_ok=True)
                shutil.copyfile(original, target)
            if record.model:
                shutil.copytree(record.model, folder / "model")
            (folder / RECORD).write_text(record.model_dump_json(), encoding="utf-8")

    def remove(self, record: Record) -> None:
        for folder in (self.root, self.folder):
            (folder / record.fingerprint / RECORD).unlink(missing_ok=True)
            shutil.rmtree(folder / record.fingerprint, ignore_errors=True)


def _placed(record: Record, folder: Path) -> Record:
    files = [(folder / str(artifacts) / file.name, artifacts) for file, artifacts in record.files]
    return record.model_copy(update={"files": files, "model": record.model and folder / "model"})
