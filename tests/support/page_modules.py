"""Run the page's modules in Node, with no page."""

import json
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest

WEB = Path(__file__).parents[2] / "web"


@contextmanager
def running(*files):
    """Yields a way to call a function's source, which can name all that these files export."""
    if not (shutil.which("node") and (WEB / "node_modules/vite").exists()):
        pytest.skip("needs Node, and `npm ci` in web/")
    command = ["node", Path(__file__).with_name("modules.mjs"), *(WEB / each for each in files)]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, **pipes) as node:

        def call(source, *values):
            line = json.dumps([source, values], default=np.ndarray.tolist)
            print(line, file=node.stdin, flush=True)
            return json.loads(node.stdout.readline())

        yield call
