"""Our files, in the engines and the browser that they are for."""

import base64
import io
import random
import re
from pathlib import Path

import pytest
from doodles import AIRBORNE, COLOURS, LIFT, doodled, doodles, pose_of
from PIL import Image
from playwright.sync_api import expect

from purrform import CYCLES, Loop, Player, write_sprites

TESTS = Path(__file__).parents[1]
BUNDLES = {"phaser": "phaser/dist/phaser.min.js", "pixi": "pixi.js/dist/pixi.min.js"}

# Each runs the manual's snippet, and gives `play`, `tick` and `draw` over the sprite that it made.
ENGINES = {
    "phaser": """
        const scene = await new Promise((ready) => new Phaser.Game({
          type: Phaser.WEBGL, width: 128, height: 128, transparent: true, banner: false,
          audio: { noAudio: true }, render: { preserveDrawingBuffer: true },
          scene: { preload, create() { create.call(this); ready(this); } },
        }));
        SNIPPET
        const hero = scene.children.list[0], canvas = scene.game.canvas;
        const play = scene.play ?? ((key) => hero.play({ key, repeat: -1 }));
        const draw = (x, y, scale) => {
          hero.setPosition(x, y).setScale(scale);
          scene.game.renderer.preRender();
          scene.game.scene.render(scene.game.renderer);
          scene.game.renderer.postRender();
        };
        scene.game.loop.stop();
        const tick = (ms) => hero.anims.update(0, ms);
    """,
    "pixi": """
        const app = new PIXI.Application();
        await app.init({ width: 128, height: 128, backgroundAlpha: 0, autoStart: false });
        SNIPPET
        const canvas = app.canvas;
        hero.autoUpdate = false;
        const draw = (x, y, scale) => {
          hero.position.set(x, y);
          hero.scale.set(scale);
          app.render();
        };
        const tick = (ms) => hero.update({ deltaTime: ms * 0.06, deltaMS: ms });
    """,
}
WATCH = """
    const pen = new OffscreenCanvas(128, 128).getContext("2d", { willReadFrequently: true });
    const shots = {};
    for (const [name, ms, count] of cycles) {
      play(name);
      for (let spent = 0; spent < ms / 2; spent += 10) tick(10);
      shots[name] = [];
      for (let n = 0; n < count; n++) {
        draw(x, y, scale);
        pen.clearRect(0, 0, 128, 128);
        pen.drawImage(canvas, 0, 0);
        shots[name].push(btoa(String.fromCharCode(...pen.getImageData(0, 0, 128, 128).data)));
        for (let spent = 0; spent < ms; spent += 10) tick(10);
      }
    }
    return shots;
"""


def watch(page, engine, folder, place, scale, sprites=None):
    """What an engine draws in the middle of each frame, for a cycle and one frame more."""
    bundle = TESTS / "node_modules" / BUNDLES[engine]
    assert bundle.exists(), "run `npm install` in tests/"

    def serve(route):
        name = route.request.url.partition("//game.test/")[2]
        if name:
            route.fulfill(path=folder.parent / name)
        else:
            route.fulfill(content_type="text/html", body='<link rel="icon" href="data:,">')

    page.context.route("http://game.test/**", serve)
    page.goto("http://game.test/")
    page.add_script_tag(path=bundle)
    sprites = sprites or doodled()
    manual = TESTS.parent / "docs" / ("sprites-clips.md" if sprites.clips else "sprites.md")
    text = manual.read_text(encoding="utf-8")
    snippet = re.search(rf"### {engine}.*?```js\n(.*?)```", text, re.DOTALL | re.IGNORECASE)[1]
    body = ENGINES[engine].replace("SNIPPET", snippet) + WATCH
    cycles = [(n, 1000 * loop.seconds, len(loop.frames) + 1) for n, loop in sprites.loops.items()]
    shots = page.evaluate(f"async ([cycles, x, y, scale]) => {{{body}}}", [cycles, *place, scale])
    return {
        name: [Image.frombytes("RGBA", (128, 128), base64.b64decode(each)) for each in frames]
        for name, frames in shots.items()
    }


@pytest.mark.parametrize("engine", ENGINES)
def test_cycles_play_in_order_at_their_rate_on_one_ground(new_page, tmp_path, engine):
    write_sprites(doodled(), tmp_path / "out")
    for name, frames in watch(new_page(), engine, tmp_path / "out", (64, 100), 1).items():
        poses = [*CYCLES[name].poses, CYCLES[name].start]
        assert [pose_of(frame.getpixel((62, 91))) for frame in frames] == poses
        for pose, frame in zip(poses, frames, strict=True):
            left, _, right, foot = frame.getbbox()
            assert ((left + right) / 2, foot) == (64, 100 - LIFT * (pose == AIRBORNE))


@pytest.mark.parametrize("engine", ENGINES)
def test_nothing_bleeds_from_the_next_cell_at_one_and_a_half_times(new_page, tmp_path, engine):
    full = tuple(Image.new("RGBA", (40, 48), colour) for colour in COLOURS)
    write_sprites(doodled(images=full), tmp_path / "out")
    shots = watch(new_page(), engine, tmp_path / "out", (64.3, 100.4), 1.5)
    for name, cycle in CYCLES.items():
        for pose, frame in zip(cycle.poses, shots[name], strict=False):
            drawn = [colour for _, colour in frame.getcolors() if colour[3] > 100]
            assert drawn
            assert all(colour[:3] == pytest.approx(COLOURS[pose], abs=4) for colour in drawn)


def doodled_clips(name="attack"):
    loops = {"walk-loop": Loop((0, 3, 6), 0.1), name: Loop((2, 4, 8), 0.2, repeats=False)}
    return doodled(loops=loops, clips=tuple(loops))


@pytest.mark.parametrize("engine", ENGINES)
def test_a_loop_starts_again_and_another_clip_stays_on_its_last_frame(new_page, tmp_path, engine):
    write_sprites(sprites := doodled_clips(), tmp_path / "out")
    shots = watch(new_page(), engine, tmp_path / "out", (64, 100), 1, sprites)
    seen = {name: [pose_of(each.getpixel((62, 91))) for each in own] for name, own in shots.items()}
    assert seen == {"walk-loop": [0, 3, 6, 0], "attack": [2, 4, 8, 8]}
    assert {frame.getbbox()[3] for frames in shots.values() for frame in frames} == {100}


def test_the_preview_of_clips_plays_them_and_keeps_their_names_as_text(new_page, tmp_path):
    name = '../<img src=x onerror="throw 1"> $name'
    write_sprites(doodled_clips(name), tmp_path / "out")
    assert (len(list(tmp_path.iterdir())), len(list(tmp_path.glob("out/*.gif")))) == (1, 2)
    page = new_page()
    page.goto((tmp_path / "out/preview.html").as_uri())
    expect(page.get_by_role("figure").last).to_contain_text(name)
    picture = Image.open(io.BytesIO(page.get_by_role("img", name=name).screenshot()))
    assert pose_of(picture.getpixel((picture.width // 2, picture.height * 3 // 4))) in (2, 4, 8)


def test_the_web_component_agrees_with_the_player(new_page, tmp_path):
    write_sprites(doodled(), tmp_path)
    page = new_page()
    page.goto((tmp_path / "preview.html").as_uri())
    wishes = random.Random(0).choices([*CYCLES, None], [6, 6, 1, 1, 2], k=2000)
    states = page.evaluate(
        """(wishes) => {
          const sprite = document.createElement("purrform-sprite");
          document.body.append(sprite);
          return wishes.map((wish) => {
            sprite.setAttribute("activity", wish);
            sprite.advance();
            return [sprite.pose, sprite.step];
          });
        }""",
        wishes,
    )
    player, tried = Player(), set()
    for wish, state in zip(wishes, states, strict=True):
        tried.add((player, wish))
        player = player.advance(wish)
        assert state == [player.pose, player.step]
    assert len({player for player, _ in tried}) == 14


@pytest.mark.parametrize("twelve", [True, False])
def test_the_preview_plays_from_a_file_and_keeps_names_as_text(new_page, tmp_path, twelve):
    name = '<img src=x onerror="throw 1"> $name & \u732b'
    loops = {
        activity + suffix: Loop(
            tuple(first + p for p in cycle.poses) if twelve else (first + cycle.start,) * 3, 0.05
        )
        for suffix, first in (("", 0), ("_w", 12))
        for activity, cycle in CYCLES.items()
    }
    images = (*doodles(), *[doodles()[11]] * 12)
    write_sprites(doodled(name=name, images=images, loops=loops, pixel_art=True), tmp_path)
    page = new_page(viewport={"width": 400, "height": 560})
    page.goto((tmp_path / "preview.html").as_uri())
    expect(page.get_by_role("heading", level=1)).to_have_text(name)
    assert page.evaluate("[...document.images].every((image) => image.naturalWidth)")
    hero = page.get_by_role("region", name="Player").locator("purrform-sprite")

    def shown():
        page.wait_for_timeout(120)
        picture = Image.open(io.BytesIO(hero.screenshot()))
        return pose_of(picture.getpixel((picture.width // 2, picture.height * 3 // 4)))

    page.get_by_role("button", name="Sleep").click()
    expect(hero).to_have_js_property("playing", "sleep")
    assert shown() in CYCLES["sleep"]
    page.get_by_label("Facing").select_option(label="West")
    assert shown() == 11
