"""The `track` stage: one finished run for each record, however often it is asked."""

import logging
import os
import socket
import time
from pathlib import Path

import mlflow
from mlflow.entities import Metric, Param

from mineralid.errors import UserError
from mineralid.files import fingerprint
from mineralid.progress import notice
from mineralid.tracking.model import log_model
from mineralid.tracking.outbox import Outbox
from mineralid.tracking.records import Record
from mineralid.tracking.store import Store

EXPERIMENT = "mineralid"
FINGERPRINT, WRITER, MODEL = "mineralid.fingerprint", "mineralid.writer", "mineralid.model"

logging.getLogger("mlflow").setLevel(logging.ERROR)
# MLflow's own patience with a server that is down runs to minutes.
os.environ.setdefault("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "1")
os.environ.setdefault("MLFLOW_HTTP_REQUEST_TIMEOUT", "30")
os.environ.setdefault("MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT", "true")


def publish(records: list[Record], project: Path) -> None:
    store = Store(project)
    outbox = Outbox(store.folder / "outbox", store.key)
    with store.lock:
        waiting = {record.fingerprint: record for record in [*outbox.waiting(), *records]}
        try:
            with store.in_use():
                experiment, added = Experiment(store), 0
                for record in list(waiting.values()):
                    added += experiment.add(record)
                    outbox.remove(waiting.pop(record.fingerprint))
            notice(f"MLflow: {added} new runs. `mineralid ui` shows them all.")
        except UserError as error:
            notice(f"Warning: {error}")
            for record in waiting.values():
                outbox.put(record)
            notice(f"{len(waiting)} runs wait in mlruns/outbox, which the next `dvc repro` will send.")
        if others := outbox.for_other_stores():
            notice(f"{others} runs in mlruns/outbox wait for another MLFLOW_TRACKING_URI.")


class Experiment:
    def __init__(self, store: Store) -> None:
        store.prepare()
        mlflow.set_tracking_uri(store.uri)
        self.client = mlflow.MlflowClient()
        self.id = self._open(store)
        self.writer = fingerprint(socket.gethostname(), store.folder)
        self._discard_unfinished(WRITER, self.writer)  # This process holds the lock, so their writers are dead.

    def add(self, record: Record) -> bool:
        """Whether the run is new."""
        found = self._find(FINGERPRINT, record.fingerprint, "= 'FINISHED'")
        run = found[0] if found else self._create(record)
        if record.model and MODEL not in self.client.get_run(run).data.tags:
            with mlflow.start_run(run, self.id):
                log_model(record.model)
                mlflow.set_tag(MODEL, "model")
        elif not found:
            self.client.set_terminated(run)
        return not found

    def _create(self, record: Record) -> str:
        self._discard_unfinished(FINGERPRINT, record.fingerprint)
        tags = record.tags | {FINGERPRINT: record.fingerprint, WRITER: self.writer}
        run = self.client.create_run(self.id, run_name=record.name, tags=tags).info.run_id
        now = int(1000 * time.time())
        metrics = [Metric(name, value, now, step) for name, value, step in record.metrics]
        self.client.log_batch(run, metrics, [Param(*item) for item in record.params.items()])
        for file, folder in record.files:
            self.client.log_artifact(run, file, folder)
        return run

    def _open(self, store: Store) -> str:
        name = os.environ.get("MLFLOW_EXPERIMENT_NAME", EXPERIMENT)
        if experiment := self.client.get_experiment_by_name(name):
            if experiment.lifecycle_stage == "deleted":  # Its name stays taken.
                self.client.restore_experiment(experiment.experiment_id)
            return experiment.experiment_id
        served = store.uri.startswith(("http:", "https:", "databricks"))
        kind = {"mlflow.experimentKind": "custom_model_development"}  # The UI then opens on the training runs.
        return self.client.create_experiment(name, None if served else store.artifacts, kind)

    def _discard_unfinished(self, tag: str, value: str) -> None:
        for run in self._find(tag, value, "!= 'FINISHED'"):
            self.client.set_terminated(run, "KILLED")
            self.client.delete_run(run)

    def _find(self, tag: str, value: str, status: str) -> list[str]:
        runs = self.client.search_runs([self.id], f"tags.`{tag}` = '{value}' and attributes.status {status}")
        return [run.info.run_id for run in runs]
