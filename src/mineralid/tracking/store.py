"""The project's MLflow store: `mlruns/mlflow.db`, unless `MLFLOW_TRACKING_URI` names another."""

import os
import re
import sqlite3
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from filelock import FileLock
from sqlalchemy import URL

from mineralid.errors import UserError
from mineralid.files import atomic, fingerprint

# Where MLflow keeps absolute paths: table and column.
LOCATIONS = {"experiments": "artifact_location", "runs": "artifact_uri", "logged_models": "artifact_location"}
ADDRESS = re.compile(r"://(?:(?!/)\S*@)?([^?\s]*)\S*")  # A password may stand before the host, or in the query.


class Store:
    def __init__(self, project: Path) -> None:
        self.folder = project.resolve() / "mlruns"
        self.folder.mkdir(exist_ok=True)
        self.database = self.folder / "mlflow.db"
        self.own_uri = _uri(self.database)
        self.uri = os.environ.get("MLFLOW_TRACKING_URI") or self.own_uri
        self.is_own = self.uri == self.own_uri
        self.name = str(self.database) if self.is_own else _without_credentials(self.uri).rstrip("/")
        self.key = "own" if self.is_own else fingerprint(self.name)  # It outlasts a move, and a new password.
        self.artifacts = (self.folder / "artifacts").as_uri()
        self.lock = FileLock(self.folder / ".lock")  # Queued experiments arrive at the same time.

    @contextmanager
    def in_use(self) -> Iterator[None]:
        """Any failure becomes one line. MLflow lets through those of the disk, the database and the artifact store."""
        try:
            yield
        except Exception as error:
            cause = _without_credentials(str(error).strip() or repr(error)).splitlines()[0][:200]
            raise UserError(f"the MLflow store {self.name} cannot be used: {cause}") from None

    def prepare(self) -> None:
        if not self.is_own:
            return
        with self.lock:
            if not (self.database.exists() and self.database.stat().st_size):
                self._create()
            self._follow_move()

    def _create(self) -> None:
        """Under another name, because MLflow cannot open a database whose creation was interrupted."""
        from mlflow.store.tracking.sqlalchemy_store import SqlAlchemyStore

        with atomic(self.database) as scratch:
            SqlAlchemyStore(_uri(scratch), self.artifacts).engine.dispose()

    def _follow_move(self) -> None:
        """Point artifacts at this folder, in case the project has been moved or renamed."""
        marker = "/mlruns/artifacts"
        with closing(sqlite3.connect(self.database, timeout=60)) as database, database:
            for table, column in LOCATIONS.items():
                for (old,) in database.execute(f"SELECT {column} FROM {table}").fetchall():
                    if old and old.startswith("file:") and marker in old and not old.startswith(self.artifacts):
                        new = self.artifacts + old.rpartition(marker)[2]
                        database.execute(f"UPDATE {table} SET {column} = ? WHERE {column} = ?", (new, old))


def serve_ui(here: Path, port: int) -> None:
    """Become the MLflow UI of the project that `here` lies in."""
    project = next((folder for folder in (here, *here.parents) if (folder / "dvc.yaml").is_file()), None)
    if project is None:
        raise UserError(f"{here} is not in a project: make one with `mineralid init`")
    store = Store(project)
    if store.uri.startswith(("http:", "https:")):
        raise UserError("MLFLOW_TRACKING_URI names a server, which has its own UI: open that address")
    with store.in_use():
        store.prepare()
    options = ["--backend-store-uri", store.uri, "--default-artifact-root", store.artifacts, "--port", str(port)]
    os.environ.setdefault("MLFLOW_SERVER_ENABLE_JOB_EXECUTION", "false")  # Idle workers, for features we do not use.
    os.execv(sys.executable, [sys.executable, "-m", "mlflow", "ui", "--workers", "1", *options])


def _uri(database: Path) -> str:
    return URL.create("sqlite", database=database.as_posix()).render_as_string()


def _without_credentials(text: str) -> str:
    return ADDRESS.sub(r"://\1", text)
