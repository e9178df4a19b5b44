"""Inputs for batches, a way to crash a job, and a Dask cluster on loopback."""

import json
import os
import subprocess
import sys
import time
from contextlib import suppress

import psutil

import purrform
from purrform.formats.gltf.reader import read_gltf
from purrform.rig.loader import CAT

PATIENCE = 180  # seconds

# Python runs this as it starts. It stands in for a fault in native code, and notes each input that
# the process writes.
_HOOK = """
import os, sys

def hear(event, details):
    if event == "open" and "purrform-batch-" in (name := str(details[0])) and "inputs" in name:
        if "w" in str(details[1]):
            with open("received.txt", "a") as log:
                print(os.path.basename(name), file=log)
        elif name.endswith("fatal.csv"):
            os.kill(os.getpid(), 9)

sys.addaudithook(hear)
"""


def hooked(folder):
    """A PYTHONPATH under which reading a worker's copy of fatal.csv kills the process."""
    (folder / "hook").mkdir()
    (folder / "hook" / "sitecustomize.py").write_text(_HOOK)
    return str(folder / "hook")


def write_curve(path, metres=1.0):
    path.write_text(f"t,x,y\n0,0,0\n1,{metres / 2},0\n2,{metres},0.2\n")


def write_loose_model(folder):
    """The cat as beast.gltf, with its buffer and its texture beside it, and a map."""
    model = read_gltf(CAT)
    data = b"".join(model.pieces())
    view = model.json["bufferViews"][model.json["images"][0].pop("bufferView")]
    (folder / "fur.png").write_bytes(data[view.get("byteOffset", 0) :][: view["byteLength"]])
    (folder / "beast.bin").write_bytes(data)
    model.json["images"][0]["uri"], model.json["buffers"][0]["uri"] = "fur.png", "beast.bin"
    (folder / "beast.gltf").write_text(json.dumps(model.json))
    purrform.describe_rig(folder / "beast.gltf", output=folder / "beast.json")


def wait_for(condition):
    deadline = time.monotonic() + PATIENCE
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return found


def has_ended(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


class Cluster:
    """`dask scheduler` and `dask worker`, each in a folder of its own."""

    def __init__(self, folder):
        self.folder, self.processes = folder, {}
        self._env = {**os.environ, "PYTHONPATH": hooked(folder)}
        self._card = folder / "scheduler.json"

    def __enter__(self):
        self._start("scheduler", "scheduler", "--port", "0")
        return self

    def __exit__(self, *_):
        for name in self.processes:
            self.kill(name)

    @property
    def address(self):
        def read():
            with suppress(OSError, ValueError):
                return json.loads(self._card.read_text())["address"]

        return wait_for(read)

    def add_worker(self, name):
        self._start(name, "worker", "--no-nanny", "--nthreads", "1", "--local-directory", ".")

    def kill(self, name):
        self.processes[name].kill()
        self.processes[name].wait()

    def received(self, name):
        log = self.folder / name / "received.txt"
        return log.read_text().split() if log.exists() else []

    def _start(self, name, *words):
        # Even with no dashboard there is a web server, which by default listens everywhere.
        private = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"
        (self.folder / name).mkdir()
        with (self.folder / name / "log.txt").open("w") as log:
            self.processes[name] = subprocess.Popen(
                [sys.executable, "-m", "dask", *words, *private, "--scheduler-file", self._card],
                cwd=self.folder / name,
                env=self._env,
                stdout=log,
                stderr=log,
            )
