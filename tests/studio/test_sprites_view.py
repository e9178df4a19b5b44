import base64
import io
import json
import zipfile

import numpy as np
import pytest
from PIL import Image, ImageDraw
from playwright.sync_api import expect
from widgets import DROP

from purrform.sprites.clock.dial import LOOK
from purrform.sprites.sky import SkyPainter

MAGENTA = (255, 0, 255, 255)
OPTIONS = {"cues": False, "cell": 48, "pixel_art": False, "directions": 1, "frames": None}
WATCH = """async () => {
    const lit = () => Number(document.querySelector("[aria-current=true]").ariaLabel.match(/\\d+/));
    const poses = [lit()];
    const seen = new Promise((resolve) => new MutationObserver(() => {
        if (lit() !== poses.at(-1) && poses.push(lit()) === 8) resolve([...poses]);
    }).observe(document.body, { subtree: true, attributeFilter: ["aria-current"] }));
    document.querySelector("button[aria-label=Run]").click();
    return seen;
}"""


@pytest.fixture(scope="module")
def studio(shared_studio):
    """One for all these tests, each of which keeps to a source of its own."""
    return shared_studio


def drawing(colour=MAGENTA):
    image, data = Image.new("RGBA", (200, 300)), io.BytesIO()
    ImageDraw.Draw(image).ellipse((20, 10, 120, 200), colour)
    image.save(data, "PNG")
    return data.getvalue()


def ask(studio, route, method="GET", body=None, **query):
    return studio.fetch(studio.address(f"/api/sprites/{route}", **query), method, body)


def send(studio, route, files):
    sent = json.dumps({"files": [(name, len(data)) for name, data in files.items()]})
    return ask(studio, route, "POST", b"".join(files.values()), sent=sent)


def choose(studio, source, **options):
    body = json.dumps({"source": source, **OPTIONS, **options})
    assert ask(studio, "options", "POST", body).status == 204


def played(zipped):
    """Each cycle's frames, cut from the sheet as a game engine would."""
    with zipfile.ZipFile(io.BytesIO(zipped)) as archive:
        atlas = json.loads(archive.read("pixi.json"))
        sheet = np.asarray(Image.open(archive.open("sheet.png")).convert("RGBA"))

    def cut(x, y, w, h):
        return sheet[y : y + h, x : x + w]

    return {
        cycle: [cut(**atlas["frames"][name]["frame"]) for name in names]
        for cycle, names in atlas["animations"].items()
    }


def magenta(cycles):
    """The frames of each cycle that hold the test's drawing."""
    found = {
        name: [n for n, frame in enumerate(frames) if (frame == MAGENTA).all(axis=-1).any()]
        for name, frames in cycles.items()
    }
    return {name: frames for name, frames in found.items() if frames}


def foot(frame):
    return np.flatnonzero((frame[..., 3] > 64).any(axis=1))[-1]


def test_a_replaced_pose_outlives_options_sources_and_the_server(studio):
    choose(studio, "vampire")
    before = played(ask(studio, "sheet").body)
    assert send(studio, "vampire/6", {"mine.png": drawing()}).status == 204
    assert foot(played(ask(studio, "sheet").body)["walk"][2]) == foot(before["walk"][2])
    choose(studio, "cowgirl")
    assert not magenta(played(ask(studio, "sheet").body))
    choose(studio, "vampire", cell=64, cues=True)
    studio.kill()
    studio.start().connect().close()
    after = played(ask(studio, "sheet").body)
    assert (magenta(after), after["walk"][2].shape) == ({"walk": [2]}, (64, 64, 4))
    assert ask(studio, "vampire/6/back", "POST").status == 204
    assert not magenta(played(ask(studio, "sheet").body))


def test_own_drawings_are_used_only_when_they_are_whole(studio):
    files = {f"Pose {n}.PNG": drawing(MAGENTA if n == 4 else "navy") for n in range(12)}
    assert send(studio, "own", files).status == 204
    del files["Pose 7.PNG"]
    refusal = send(studio, "own", files)
    text = json.loads(refusal.body)["text"]
    assert (refusal.status, "7" in text, "purrform-" in text) == (400, True, False)
    assert magenta(played(ask(studio, "sheet").body)) == {"sleep": [0]}
    assert send(studio, "own/12", {"mine.png": drawing()}).status == 400


def test_the_animal_is_drawn_with_progress_and_in_the_directions_asked_for(studio):
    client = studio.connect()
    choose(studio, "animal", cell=32, directions=4)
    assert len(played(ask(studio, "sheet").body)) == 16
    client.expect("sprites", where=lambda status: status["progress"] is not None)
    client.expect("sprites", where=lambda status: status["progress"] is None)
    client.close()


def test_game_clips_are_downloaded_from_their_dialog(studio, new_page):
    choose(studio, "animal", cell=32)
    page = new_page(paints=False)
    page.goto(studio.url)
    for name in ("Sprites", "Game clips"):
        page.get_by_role("button", name=name, exact=True).click()
    dialog = page.get_by_role("dialog")
    for name in ("idle-loop", "gallop-loop"):
        dialog.get_by_label(name, exact=True).uncheck()
    for name in ("Top-down", "32"):
        dialog.get_by_role("button", name=name).click()
    with page.expect_download() as download:
        dialog.get_by_role("button", name="Download").click()
    clips = played(download.value.path().read_bytes())
    ys, xs = np.nonzero(clips["walk-loop"][0][..., 3])
    assert (list(clips), clips["attack"][0].shape) == (["walk-loop", "attack"], (32, 32, 4))
    assert np.ptp(xs) > 2 * np.ptp(ys)


def test_the_race_is_a_page_cut_off_from_the_studio(studio):
    files = {
        f"{name}.csv": f"time,steps\n2024-05-01 09:00,{steps}\n2024-05-01 09:01,{steps}\n".encode()
        for name, steps in (("Slow", 40), ("Quick", 90))
    }
    outcome = json.loads(send(studio, "race", files).body)
    assert outcome["standings"] == [["Quick", 180], ["Slow", 80]]
    page = ask(studio, "race")
    assert b"Quick" in page.body
    assert page.headers["Content-Security-Policy"].startswith("sandbox allow-scripts;")


def test_a_drop_on_hour_three_changes_the_walk_and_the_run(studio, new_page, page_errors):
    def button(name):
        return page.get_by_role("button", name=name, exact=True)

    choose(studio, "cowgirl")
    page = new_page(paints=False, viewport={"width": 768, "height": 1024})
    page.goto(studio.url)
    expect(button("Export")).to_be_in_viewport(ratio=1)
    button("Sprites").click()
    button("Replace pose 3").evaluate(DROP, ["notes.png", list(b"no picture")])
    expect(page.get_by_role("alert")).to_contain_text("notes.png")
    assert "400" in page_errors.pop()
    expect(button("Put back pose 3")).to_be_hidden()

    button("Replace pose 3").evaluate(DROP, ["mine.png", list(drawing())])
    expect(button("Put back pose 3")).to_be_visible()
    page.reload()
    with page.expect_download() as download:
        button("Download sheet").click()
    assert magenta(played(download.value.path().read_bytes())) == {"walk": [1], "run": [1]}
    button("Put back pose 3").click()
    expect(button("Put back pose 3")).to_be_hidden()

    button("Walk").click()
    expect(page.get_by_role("img", name="The character: walk")).to_be_attached()
    poses = page.evaluate(WATCH)
    steps = (np.diff(poses) % 12).tolist()
    change = steps.index(2)
    assert (poses[change] in (3, 9), steps) == (True, [3] * change + [2] * (7 - change))

    page.get_by_label("Time of day").fill(str(19 * 60))
    expect(page.get_by_text("19:00")).to_be_visible()
    url = page.get_by_role("img", name="Sky").evaluate("canvas => canvas.toDataURL()")
    sky = Image.open(io.BytesIO(base64.b64decode(url.partition(",")[2]))).convert("RGB")
    radius = min(LOOK.tallest * sky.height, LOOK.widest * sky.width)
    painter = SkyPainter(sky.size, 0.5 + (LOOK.drop + LOOK.horizon) * radius / sky.height)
    assert np.abs(np.asarray(sky, int) - painter.paint(19)).mean() < 1

    page.keyboard.press("7")  # under Animate, this chooses the room
    button("Animate").click()
    expect(button("Draw")).to_have_attribute("aria-pressed", "true")
