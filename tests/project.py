"""A real project in a scratch folder, driven as its user would."""

import os
import re
import resource
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import quote

import httpx
import psutil
from ruamel.yaml import YAML

from mineralid.config import load

ROOT = Path(__file__).parents[1]


def write_params(folder, changes):
    YAML().dump(load(overrides=changes).model_dump(mode="json"), folder / "params.yaml")


class Project:
    def __init__(self, folder):
        self.folder = folder

    @classmethod
    def create(cls, folder, changes):
        subprocess.run(["mineralid", "init", folder], check=True)
        project = cls(folder)
        write_params(folder, changes)
        project.commit()
        return project

    def run(self, *command, succeeds=True):
        done = subprocess.run(command, cwd=self.folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
        assert (done.returncode == 0) == succeeds, done.stdout
        return done.stdout

    def python_on_a_full_disk(self, room, *arguments, succeeds, **env):
        """No file can grow beyond `room` bytes."""
        done = subprocess.run(
            [sys.executable, "-B", *arguments],  # Python would leave .pyc files that are cut short.
            cwd=self.folder,
            env=os.environ | env,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
            capture_output=True,
            text=True,
        )
        assert (done.returncode == 0) == succeeds and "Traceback" not in done.stderr, done.stderr
        return done.stderr

    def commit(self):
        self.run("git", "config", "user.name", "Test")
        self.run("git", "config", "user.email", "test@example.org")
        self.run("git", "add", "--all")
        self.run("git", "commit", "--allow-empty", "--message", "Save")

    def stages_run_by(self, *arguments):
        return set(re.findall(r"Running stage '(.+)'", self.run("dvc", *arguments)))

    def read(self, name):
        return (self.folder / name).read_text()

    def contents(self, pattern):
        return {path: path.read_bytes() for path in self.folder.glob(pattern) if path.is_file()}

    def mlflow(self):
        import mlflow

        return mlflow.MlflowClient(f"sqlite:///{quote(str(self.folder))}/mlruns/mlflow.db")

    def runs(self):
        return runs_of(self.mlflow())


def runs_of(client):
    return client.search_runs([client.get_experiment_by_name("mineralid").experiment_id])


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def mlflow_server(command, folder, port):
    process = psutil.Popen([*command, "--port", str(port)], cwd=folder)
    try:
        while not _answers(f"http://127.0.0.1:{port}/health"):
            assert process.poll() is None
            time.sleep(0.3)
        yield f"http://127.0.0.1:{port}"
    finally:
        for each in [*process.children(recursive=True), process]:
            each.kill()
        process.wait()


def _answers(address):
    try:
        return httpx.get(address, trust_env=False).is_success
    except httpx.TransportError:
        return False
