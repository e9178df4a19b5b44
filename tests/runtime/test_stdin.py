"""On Windows, importing NumPy hangs while a thread reads descriptor 0, so no child's thread may."""

import os
import pickle
import subprocess
import sys

import pytest
from batches import PATIENCE

from purrform.batch.jobs import Job, Settings, Wander

# Runs a module, and reports what descriptor 0 is as NumPy is first imported.
WATCH = """
import os, runpy, sys, threading

def watch(event, arguments):
    if event == "import" and arguments[0] == "numpy":
        is_null = os.path.samestat(os.fstat(0), os.stat(os.devnull))
        os.write(2, b"null\\n" if is_null else b"pipe\\n")
        threading.Event().wait()

sys.addaudithook(watch)
runpy.run_module(sys.argv.pop(1), run_name="__main__")
"""


@pytest.mark.skipif(os.name == "nt", reason="Windows cannot compare devices")
@pytest.mark.parametrize("child", ["batch.worker", "studio.files.export_worker"])
def test_a_child_listens_on_another_descriptor_and_ends_with_its_owner(tmp_path, child):
    (folder := tmp_path / "work").mkdir()
    if child == "batch.worker":
        arguments = [folder / "inputs", folder / "scratch"]
        order = pickle.dumps(Job("a.npz", Wander(0, 5), None, None, Settings()))
    else:
        arguments, order = [folder, '{"ticket": "a", "format": "bvh"}', "a.bvh"], b""
    command = [sys.executable, "-c", WATCH, f"purrform.{child}", *arguments]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdin.write(order)
        process.stdin.flush()
        try:
            assert process.stderr.readline() == b"null\n"
            process.stdin.close()
            assert process.wait(PATIENCE) == 1
        finally:
            process.kill()  # a child that fails the test would otherwise wait for ever
    assert not folder.exists()
