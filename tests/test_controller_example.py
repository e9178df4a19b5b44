"""The three.js page drives an animal by keyboard, from its clips' JSON alone."""

import json
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import expect

import purrform

ROOT = Path(__file__).parents[1]
WANTED = ["idle-loop", "walk-loop", "trot-loop", "gallop-loop", "start", "stop", "run-stop"]
WANTED += ["walk-to-trot", "trot-to-gallop", "gallop-lean-left-loop", "turn-right", "attack"]
WANTED += ["eat", "eat-hold-loop", "eat-get-up", "jump-start", "jump-air", "jump-land"]
# Steps the controller alone, and gives the leading clip of each frame with the total of its moves.
DRIVE = """async ([sheet, script]) => {
  const controller = new (await import("./controller.js")).Controller(sheet);
  return script.map(([seconds, input]) => {
    const [names, moved] = [[], [0, 0]];
    if (input.play) controller.play(input.play);
    if (input.jump) controller.jump();
    for (let frame = 0; frame < 60 * seconds; frame++) {
      const { layers, step, turn } = controller.update(1 / 60, { steer: 0, ...input });
      const { name } = layers.reduce((a, b) => (b.weight > a.weight ? b : a));
      if (name !== names.at(-1)) names.push(name);
      [moved[0], moved[1]] = [moved[0] + step[2], moved[1] + turn];
    }
    return [names, ...moved];
  });
}"""

pytestmark = pytest.mark.browser


@pytest.fixture(scope="module")
def clips(tmp_path_factory):
    path = tmp_path_factory.mktemp("clips") / "cat.glb"
    purrform.write_clips(None, path, in_place=True, only=WANTED)
    return path


@pytest.fixture
def example(new_page, clips):
    class Files(SimpleHTTPRequestHandler):
        def translate_path(self, path):
            is_clips = path.startswith("/cat.")
            return str(clips.parent / path[1:]) if is_clips else super().translate_path(path)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Files, directory=ROOT)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        page = new_page(viewport={"width": 480, "height": 300})
        page.goto(f"http://127.0.0.1:{server.server_port}/examples/controller/?clips=/cat")
        expect(page.get_by_role("status")).to_have_text("idle-loop")
        yield page
        server.shutdown()


def test_keys_walk_run_lean_and_stop_the_animal(example):
    status = example.get_by_role("status")
    for key, clip in (("w", "walk-loop"), ("Shift", "gallop-loop"), ("a", "gallop-lean-left-loop")):
        example.keyboard.down(key)
        expect(status).to_have_text(clip)
    for key in ("a", "Shift", "w"):
        example.keyboard.up(key)
    expect(status).to_have_text("idle-loop")
    left, up, ahead = np.array(status.get_attribute("data-place").split(","), float)
    assert (left > 0, up, ahead > 5) == (True, 0, True)
    example.get_by_role("button", name="eat", exact=True).click()
    expect(status).to_have_text("eat-hold-loop")


def test_the_json_leads_from_a_stand_to_the_gallop_and_back(example, clips):
    sheet = json.loads(clips.with_suffix(".json").read_text())
    script = [
        (2, {"gait": "walk-loop"}),
        (3, {"gait": "gallop-loop"}),
        (1, {"gait": "gallop-loop"}),
        (4, {"play": "attack"}),
        (0.1, {"steer": -1}),
        (2, {}),
    ]
    walk, speeding, run, attack, *turn = example.evaluate(DRIVE, [sheet, script])
    assert walk[0] == ["idle-loop", "start", "walk-loop"]
    assert [name for name in speeding[0] if "-to-" in name] == ["walk-to-trot", "trot-to-gallop"]
    assert run[1] == pytest.approx(sheet["clips"]["gallop-loop"]["speed"], rel=1e-3)
    assert [n for n in attack[0] if n != "idle-loop"] == ["gallop-loop", "run-stop", "attack"]
    assert turn[0][2] + turn[1][2] == pytest.approx(-90, abs=1)
    script = [(4, {"gait": "gallop-loop"}), (0.2, {"gait": "gallop-loop", "jump": True})]
    assert example.evaluate(DRIVE, [sheet, script])[1][0] == ["gallop-loop", "jump-start"]


def test_a_written_page_needs_no_server_and_no_other_file(new_page, tmp_path):
    purrform.write_clips(None, tmp_path / "cat.html", only=["idle-loop", "walk-loop"], fps=30)
    assert [file.name for file in tmp_path.iterdir()] == ["cat.html"]
    page = new_page(viewport={"width": 240, "height": 160})
    page.goto((tmp_path / "cat.html").as_uri())
    expect(page.get_by_role("status")).to_have_text("idle-loop")
    page.keyboard.down("w")
    expect(page.get_by_role("status")).to_have_text("walk-loop")
