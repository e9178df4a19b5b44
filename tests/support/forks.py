"""`purrform` in a process of its own, forked from one that has already loaded the engine.

Loading takes several seconds, which a hundred tests of the studio would each wait for.
"""

import multiprocessing
import os
import subprocess
import sys
import tempfile
from unittest.mock import patch

CAN_FORK = sys.platform == "linux"


class Forked:
    """As much of `Popen` as the tests use. Standard error is added to the file `log`."""

    def __init__(self, arguments, cwd, env, log):
        context = multiprocessing.get_context("forkserver")
        context.set_forkserver_preload(["warming"])
        reader, writer = context.Pipe(duplex=False)
        self._process = context.Process(target=_run, args=(arguments, cwd, env, log, writer))
        # It must import the same purrform as the tests, which may not be the installed one.
        with reader, writer, patch.dict(os.environ, PYTHONPATH=os.pathsep.join(sys.path)):
            self._process.start()
            self.stdout = os.fdopen(os.dup(reader.fileno()))
        self.pid, self.kill = self._process.pid, self._process.kill

    def send_signal(self, number):
        os.kill(self.pid, number)

    def wait(self, timeout=None):
        self._process.join(timeout)
        if self._process.exitcode is None:
            raise subprocess.TimeoutExpired("purrform", timeout)
        return self._process.exitcode


def _run(arguments, cwd, env, log, output):
    from purrform.cli import main

    with output, log.open("ab") as errors:
        os.dup2(output.fileno(), 1)
        os.dup2(errors.fileno(), 2)
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)
    sys.argv, tempfile.tempdir = ["purrform", *arguments], None
    main()
