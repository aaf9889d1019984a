"""`mineralid init`: a new project, made of the same files that this package's own repository runs."""

import os
import shlex
import shutil
import subprocess
from pathlib import Path

from ruamel.yaml import YAML

from mineralid.config import PACKAGE, TEMPLATE
from mineralid.errors import UserError
from mineralid.progress import notice

FILES = (
    *(".dvc/.gitignore", ".dvc/config", ".dvcignore", ".gitignore", "data.dvc", "dvc.yaml", "params.yaml"),
    *("minet-urls.csv", "sample/photos", "stages"),
)
CODE, RUNS, RUNS_LINK = "src/mineralid", "mlruns", "mlflow.db"
MADE = (*FILES, CODE, RUNS, RUNS_LINK)
REPLACED_BY_THE_PIPELINE = ("checkpoints", "data/sample", "dvc.lock", "models", "reports", "work", ".resume")


def init(folder: Path, source: Path | None = None) -> None:
    _check(folder, source)
    _copy_template(folder)
    _forget_hashes(folder / "data.dvc")
    if source:
        _set_source(folder, source)
    _start_git(folder)
    notice(f"Made a project in {folder}. To train it:\n    cd {shlex.quote(str(folder))} && dvc repro")


def check_source(folder: Path, source: Path) -> None:
    """A source folder must hold none of the project's own files, which would be taken for a species."""
    root = source.expanduser().resolve()
    for name in (*REPLACED_BY_THE_PIPELINE, RUNS, "sample/photos"):
        if root in (folder / name).resolve().parents:
            raise UserError(
                f"the source {source} would hold the project's own {name}: "
                "keep the species folders in a folder of their own, such as data/photos, and make that the source"
            )


def _check(folder: Path, source: Path | None) -> None:
    if not shutil.which("git"):
        raise UserError("a project needs git, which is not installed")
    if source and not source.exists():
        raise UserError(f"the source {source} does not exist")
    if source and folder.resolve().is_relative_to(source.resolve()):
        raise UserError(f"{folder} lies inside the source, which is never written to: choose a folder outside it")
    if source:
        check_source(folder, source)
    paths = [folder / name for name in (*MADE, *REPLACED_BY_THE_PIPELINE)]
    in_the_way = {parent for path in paths for parent in path.parents if parent.is_file()}
    if taken := sorted(in_the_way.union(filter(os.path.lexists, paths))):
        raise UserError(f"{taken[0]} already exists, and a project would replace it: choose another folder")


def _copy_template(folder: Path) -> None:
    """The package goes too: `dvc.yaml` depends on its files, and experiments may change them."""
    for original, name in [*((TEMPLATE / name, name) for name in FILES), (PACKAGE, CODE)]:
        _copy(original, folder / name)
    (folder / RUNS).mkdir()
    (folder / RUNS / ".gitkeep").touch()
    (folder / RUNS_LINK).symlink_to(f"{RUNS}/{RUNS_LINK}")  # A bare `mlflow ui` looks here.


def _copy(original: Path, copy: Path) -> None:
    """Contents only, so that a read-only installation gives a project that can be edited."""
    if original.is_dir():
        for child in original.iterdir():
            if child.name != "__pycache__" and child != TEMPLATE:
                _copy(child, copy / child.name)
    else:
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(original, copy)


def _forget_hashes(path: Path) -> None:
    """A checkout that has run holds the sample's hash, with which DVC would look for it in a remote."""
    yaml = YAML()
    stage = yaml.load(path)
    stage.pop("md5", None)
    for entry in (*stage["deps"], *stage["outs"]):
        for key in ("md5", "size", "nfiles"):
            entry.pop(key, None)
    yaml.dump(stage, path)


def _set_source(folder: Path, source: Path) -> None:
    yaml, root = YAML(), folder.resolve()
    yaml.width = 4096
    params, source = yaml.load(folder / "params.yaml"), source.parent.resolve() / source.name
    params["data"]["source"] = (source.relative_to(root) if source.is_relative_to(root) else source).as_posix()
    yaml.dump(params, folder / "params.yaml")


def _start_git(folder: Path) -> None:
    """`dvc exp run` needs a first commit. It holds the project's files, and none of the user's."""
    if (folder / ".git").exists():
        notice(f"{folder} already has a git history, which is left as it is. Commit the new files before experiments.")
        return
    _git(folder, "init", "--quiet")
    _git(folder, "add", "--force", "--", *MADE)
    author = ("-c", "user.name=mineralid", "-c", "user.email=mineralid@localhost", "-c", "commit.gpgsign=false")
    _git(folder, *author, "commit", "--quiet", "--message", "Start a mineralid project")


def _git(folder: Path, *arguments: str) -> None:
    done = subprocess.run(["git", *arguments], cwd=folder, capture_output=True, text=True, errors="replace")
    if done.returncode:
        raise UserError(f"the project's files are in {folder}, but git failed: {' '.join(done.stderr.split())}")
