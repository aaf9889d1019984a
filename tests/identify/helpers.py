import csv
import io
import os
import re
import shutil
import socket
import subprocess
import threading
import time
from contextlib import contextmanager

import uvicorn

from mineralid.variants import FULL

TOLERANCE = 1e-4


def run(*arguments, cwd=None, env=None):
    command = [shutil.which("mineralid"), *map(str, arguments)]
    return subprocess.run(command, cwd=cwd, env=env, capture_output=True, text=True, timeout=300)


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text)))


def reported(workspace):
    """The pipeline's own answers for the test photos: {source: (species, probability)}."""
    rows = rows_of((workspace.reports / "predictions.csv").read_text())
    return {
        row["source"].lstrip("'"): (row["predicted"].lstrip("'"), float(row["probability"]))
        for row in rows
        if row["variant"] == FULL
    }


def assert_agree(answers, expected, tolerance=TOLERANCE):
    """`answers` are (species, probability), in the order of `expected`."""
    assert len(expected) > 5
    for (species, probability), (reported_species, reported_probability) in zip(
        answers, expected.values(), strict=True
    ):
        assert species == reported_species
        assert abs(probability - reported_probability) < tolerance


def assert_refused(done, *words):
    assert done.returncode == 1
    assert done.stdout == ""
    assert done.stderr.splitlines()[-1].startswith("Error: ")
    assert all(word in done.stderr for word in words), done.stderr
    assert "Traceback" not in done.stderr


def wait_until(condition):
    for _ in range(1200):
        if condition():
            return
        time.sleep(0.05)
    raise TimeoutError


@contextmanager
def serving(model, scratch):
    """The address of a real `mineralid serve`, and the rest of its stderr."""
    command, env = ["mineralid", "serve", "--model", model, "--port", "0"], os.environ | {"TMPDIR": str(scratch)}
    with subprocess.Popen(command, cwd=scratch, env=env, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield re.search(r"http://\S+", process.stderr.readline())[0], process.stderr
        finally:
            process.terminate()


@contextmanager
def running(app):
    listener = socket.create_server(("127.0.0.1", 0))
    server = uvicorn.Server(uvicorn.Config(app, log_level="warning"))
    thread = threading.Thread(target=server.run, args=([listener],))
    thread.start()
    try:
        yield f"http://127.0.0.1:{listener.getsockname()[1]}"
    finally:
        server.should_exit = True
        thread.join()
