import os
import shutil
import signal
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright
from studios import PATIENCE

from purrform.cli import main
from purrform.rig.autorig import cache

BROWSERS = (
    "chromium-headless-shell",  # it builds no window for a page, which halves the cost of one
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "chrome",
)
FLAGS = [
    "--use-angle=gl-egl",  # where WebGL is drawn in software, Mesa is faster than Chromium's own
    "--ignore-gpu-blocklist",
    "--enable-gpu",
    "--disable-background-networking",
    "--disable-component-update",
]
VIEWPORT = {"width": 1024, "height": 700}  # the smallest that the layout is made for
WAIT = 20_000  # ms, for anything on a page
# Filling pixels in software is most of a frame's cost. The page still builds its scene, compiles
# its shaders and runs every frame.
NO_PAINT = """window.paintsNothing = true;
for (const name of ["clear", "drawArrays", "drawElements", "blitFramebuffer"]) {
    const call = WebGL2RenderingContext.prototype[name];
    WebGL2RenderingContext.prototype[name] = function (...values) {
        if (!window.paintsNothing) call.apply(this, values);
    };
}"""


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Browser tests go last: once Playwright has started, `asyncio.run` cannot be called."""
    for item in items:
        if "browser" in item.fixturenames:
            item.add_marker(pytest.mark.browser)
    items.sort(key=lambda item: "browser" in item.fixturenames)


@pytest.fixture(scope="session", autouse=True)
def rig_cache(tmp_path_factory):
    """Meshes are rigged afresh in each run, and stay out of the user's cache."""
    folder = tmp_path_factory.mktemp("rigs")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(cache, "folder", lambda: folder)
        yield folder


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        places = [*map(shutil.which, BROWSERS), playwright.chromium.executable_path]
        program = next((place for place in places if place and Path(place).exists()), None)
        if not program:
            give_up = pytest.fail if os.environ.get("CI") else pytest.skip
            give_up("needs Chromium on PATH, or `uv run playwright install chromium`")
        expect.set_options(timeout=WAIT)
        chromium = playwright.chromium.launch(executable_path=program, args=FLAGS)
        yield chromium
        chromium.close()


@pytest.fixture
def page_errors():
    """Uncaught and console errors. A test that causes some on purpose takes them out."""
    return []


@pytest.fixture
def new_page(browser, page_errors):
    """Makes blank pages, each in a profile of its own. Options are those of `new_context`.

    Unless a page `paints`, its WebGL canvases stay blank.
    """
    contexts = []

    def hear(message):
        # A page keeps trying its socket while a server is down, and the browser logs each try.
        if message.type == "error" and not message.text.startswith("WebSocket connection to"):
            page_errors.append(f"{message.text} ({message.location['url']})")

    def make(paints=True, **options):
        context = browser.new_context(**{"viewport": VIEWPORT, **options})
        contexts.append(context)
        context.set_default_timeout(WAIT)
        context.set_default_navigation_timeout(PATIENCE * 1000)
        if not paints:
            context.add_init_script(NO_PAINT)
        context.on("console", hear)
        context.on("weberror", lambda event: page_errors.append(event.error.stack))
        return context.new_page()

    yield make
    for context in contexts:
        context.close()
    assert not page_errors


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    """Run the command in an empty folder; gives the exit code, stdout and stderr."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(signal, "signal", lambda *_: None)

    def call(*arguments):
        monkeypatch.setattr(sys, "argv", ["purrform", *map(str, arguments)])
        with pytest.raises(SystemExit) as stopped:
            main()
        return stopped.value.code, *capsys.readouterr()

    return call
