"""Work the studio's controls in a browser, and wait for the take to follow."""

import base64
import io
import time

import numpy as np
import pytest
from PIL import Image

# Every action waits for a picture or two, which may be drawn in software.
QUICK = {"reduced_motion": "reduce", "device_scale_factor": 0.5, "paints": False}
PAINTED = QUICK | {"paints": True}  # for a test that looks at the stage
DROP = """(target, [name, bytes]) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
    const options = { dataTransfer, bubbles: true, cancelable: true };
    for (const type of ["dragenter", "dragover", "drop"])
        target.dispatchEvent(new DragEvent(type, options));
}"""
COVERED = """controls => controls.filter((each) => {
    const { left, top, width, height } = each.getBoundingClientRect();
    return [0.2, 0.8].some((share) =>
        !each.contains(document.elementFromPoint(left + width / 2, top + share * height)));
}).map((each) => each.ariaLabel ?? each.textContent)"""


def covered(page, selector):
    """The names of those controls that a click would miss, being hidden or under something."""
    assert page.locator(selector).count()
    return page.locator(selector).evaluate_all(COVERED)


def becomes(client, read, expected):
    """Wait until what `read` makes of the server's state is as expected."""
    try:
        if read(client.state) != expected:
            client.expect("state", where=lambda state: read(state) == expected, timeout=20)
    except TimeoutError:
        pytest.fail(f"It stayed {read(client.state)}, not {expected}")


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def middle(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def drag(page, locator, dx, dy=0, release=True):
    locator.hover()
    x, y = middle(locator)
    page.mouse.down()
    page.mouse.move(x + dx, y + dy, steps=2)
    if release:
        page.mouse.up()


def stage_of(page):
    return page.get_by_role("img", name="Stage", exact=True)


def paint(page, paints):
    """Start or stop filling pixels, on a page that was made with `paints=False`."""
    page.evaluate("paints => { paintsNothing = !paints }", paints)


def picture(page):
    """The canvas alone, without the controls that lie over it, as red, green and blue planes."""
    assert not page.evaluate("window.paintsNothing")
    data = stage_of(page).evaluate("canvas => canvas.toDataURL()").partition(",")[2]
    image = Image.open(io.BytesIO(base64.b64decode(data))).convert("RGB")
    return np.asarray(image.resize((800, 480)), int).transpose(2, 0, 1)


def until(page, holds):
    deadline = time.monotonic() + 30
    while not holds(planes := picture(page)):
        assert time.monotonic() < deadline, "the stage never showed it"
        page.wait_for_timeout(100)
    return planes
