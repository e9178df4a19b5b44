"""Time a first command, and the studio's first page, each with an empty cache.

The peer of each is the same again once the cache is full. Run on Linux, with
`uv run python benchmarks/first_run.py`. The page is timed only if Chromium is on PATH.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from unittest.mock import patch

from playwright.sync_api import sync_playwright
from processes import PURRFORM, cost, fill_cache
from timing import Result

COMMAND_LIMIT, PAGE_LIMIT = 5, 3  # times a warm run; seconds
FLAGS = ["--use-angle=gl-egl", "--ignore-gpu-blocklist", "--enable-gpu"]
# The skin's shader is the last to be made. Its third use means that the animal is moving.
WATCH = """
const context = WebGL2RenderingContext.prototype, { useProgram } = context;
const isSkin = new Map();
let uses = 0;
context.useProgram = function (program) {
    if (program && !isSkin.has(program))
        isSkin.set(program, this.getAttribLocation(program, "skinWeight") >= 0);
    if (isSkin.get(program)) requestAnimationFrame((at) => {
        if (at !== window.last && ++uses === 3) window.shown = performance.now() / 1000;
        window.last = at;
    });
    return useProgram.call(this, program);
};
"""


def page_time(chromium: str, cache: str) -> float:
    """Seconds from opening the link, as soon as it is printed, to the animal's third picture."""
    command = [sys.executable, *PURRFORM, "--no-browser", "--port", "0"]
    settings = os.environ | {"PURRFORM_AUTOSAVE": f"{cache}/autosave", "XDG_CACHE_HOME": cache}
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium, args=FLAGS).new_page()
        page.add_init_script(WATCH)
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=settings) as server:
            try:
                page.goto(re.search(r"http\S+", server.stdout.readline())[0])
                return page.wait_for_function("() => window.shown", polling=200).json_value()
            finally:
                server.terminate()


def page_row(what: str, seconds: float, later: float) -> Result:
    ratio = f"{seconds / later:.1f} x a later one"
    return Result(what, f"under {PAGE_LIMIT} s", f"{seconds:.1f} s", seconds < PAGE_LIMIT, ratio)


def main() -> list[Result]:
    chromium, pages = shutil.which("chromium"), []
    with tempfile.TemporaryDirectory() as folder, patch.dict(os.environ):
        os.environ["XDG_CACHE_HOME"] = f"{folder}/command"
        command = (*PURRFORM, "animate", "sample:tour", "-o", Path(folder) / "a.glb")
        begun, first = time.perf_counter(), cost(*command).wall
        fill_cache()
        print(f"The cache was full after {time.perf_counter() - begun:.0f} s")
        warm = cost(*command, repeats=3).wall
        if chromium:  # the driver keeps the shaders that it compiles for the first of these
            unseen, empty, later = (
                page_time(chromium, f"{folder}/{cache}") for cache in ("one", "other", "command")
            )
            pages = [
                page_row("The studio's first page, until the cat moves", empty, later),
                page_row("The same while the driver first compiles its shaders", unseen, later),
            ]
    is_met, ratio = first <= COMMAND_LIMIT * warm, f"{first / warm:.1f} x a later one"
    target = f"at most {COMMAND_LIMIT} x"
    return [
        Result("The first `animate sample:tour`", target, f"{first:.1f} s", is_met, ratio),
        *pages,
    ]


if __name__ == "__main__":
    print(*main(), sep="\n")
