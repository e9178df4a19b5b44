import json
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from doodles import AIRBORNE, GROUND, LIFT, doodle, doodled, doodles, seen, which
from PIL import Image, ImageSequence

from purrform import CYCLES, Loop, PurrformError, make_sprites, write_sprites
from purrform.sprites.sprites import twelve_loops
from purrform.sprites.writers.sheet import png

FILES = {
    *(f"poses/{n:02}.png" for n in range(12)),
    *(f"{name}.gif" for name in CYCLES),
    *["sheet.png", "aseprite.json", "pixi.json", "godot.tres", "diagram.svg"],
    *["preview.html", "purrform-sprite.js"],
}


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def tagged(folder, name):
    """A cycle's images, as a reader of the Aseprite atlas finds them."""
    atlas, sheet = json.loads((folder / "aseprite.json").read_text()), opened(folder / "sheet.png")
    tag = next(tag for tag in atlas["meta"]["frameTags"] if tag["name"] == name)
    boxes = [atlas["frames"][str(n)]["frame"] for n in range(tag["from"], tag["to"] + 1)]
    return [sheet.crop((b["x"], b["y"], b["x"] + b["w"], b["y"] + b["h"])) for b in boxes]


def opened(path):
    with Image.open(path) as image:
        return image.copy()


def two_directions():
    loops = twelve_loops({"walk": 0.125, "run": 0.07, "tired": 0.2, "sleep": 1.0}, {"walk": 30.0})
    for name, loop in list(loops.items()):
        loops[f"{name}_w"] = replace(loop, frames=tuple(n + 12 for n in loop.frames))
    return doodled(images=(*doodles(), *reversed(doodles())), loops=loops, pivot=(18.5, 43.0))


@pytest.fixture
def out(tmp_path):
    write_sprites(doodled(), tmp_path / "new" / "out")
    return tmp_path / "new" / "out"


def test_the_folder_holds_each_pose_once_and_fourteen_entries(out):
    assert set(contents(out)) == FILES
    assert len(contents(out)["purrform-sprite.js"]) < 3000
    frames = json.loads((out / "aseprite.json").read_text())["frames"]
    assert list(frames) == [str(n) for n in range(14)]
    assert len({str(entry["frame"]) for entry in frames.values()}) == 12
    for name, cycle in CYCLES.items():
        for pose, cell in zip(cycle.poses, tagged(out, name), strict=True):
            assert cell.tobytes() == opened(out / f"poses/{pose:02}.png").tobytes()
            assert seen(cell) == seen(doodle(pose))


def test_clear_pixels_beside_a_drawing_take_its_colour(out):
    pose = opened(out / "poses/00.png")
    assert pose.getpixel((11, 30)) == (*pose.getpixel((12, 30))[:3], 0)


def test_godot_has_every_field_that_its_loader_asks_for(out):
    text, sheet = (out / "godot.tres").read_text(), opened(out / "sheet.png")
    assert text.startswith('[gd_resource type="SpriteFrames" load_steps=14 format=3]')
    regions = dict(re.findall(r'id="(\w+)"\]\natlas = .*\nregion = Rect2\((.*)\)', text))
    listed = re.search(r"animations = (\[.*\])\n", text, re.DOTALL)[1].replace('&"', '"')
    animations = json.loads(re.sub(r'SubResource\(("\w+")\)', r"\1", listed))
    assert [(a["name"], a["loop"]) for a in animations] == [(name, True) for name in CYCLES]
    for each in animations:
        boxes = [json.loads(f"[{regions[frame['texture']]}]") for frame in each["frames"]]
        cells = [sheet.crop((x, y, x + w, y + h)) for x, y, w, h in boxes]
        assert tuple(which(cells)) == CYCLES[each["name"]].poses
        assert {frame["duration"] for frame in each["frames"]} == {1.0}
        assert each["speed"] == pytest.approx(1 / doodled().loops[each["name"]].seconds, 1e-3)


@pytest.mark.parametrize("seconds", [1 / 60, 1 / 30, 0.0375, 0.125])
def test_gifs_loop_at_the_true_rate(tmp_path, seconds):
    sprites = doodled(loops=twelve_loops(dict.fromkeys(CYCLES, seconds)), pixel_art=True)
    write_sprites(sprites, tmp_path)
    with Image.open(tmp_path / "run.gif") as gif:
        assert gif.info["loop"] == 0
        frames = [(f.convert("RGBA"), f.info["duration"]) for f in ImageSequence.Iterator(gif)]
    poses, delays = which([f for f, _ in frames]), [delay for _, delay in frames]
    assert min(delays) >= 20
    assert sum(delays) / poses.count(1) == pytest.approx(6000 * seconds, rel=0.02)
    assert [seen(f) for f, _ in frames] == [seen(doodle(pose)) for pose in poses]
    assert seconds < 0.02 or tuple(poses) == CYCLES["run"].poses * poses.count(1)


def test_an_airborne_pose_beside_a_sleeper_keeps_the_ground_and_pivot(out):
    write_sprites(make_sprites(poses=out), out)
    assert tagged(out, "run")[3].getbbox()[3] == GROUND - LIFT
    assert which(tagged(out, "run"))[3] == AIRBORNE
    assert tagged(out, "sleep")[0].getbbox()[3] == GROUND
    for name, key in (("aseprite.json", "pivot"), ("pixi.json", "anchor")):
        frames = json.loads((out / name).read_text())["frames"].values()
        assert {(f[key]["x"] * 40, f[key]["y"] * 48) for f in frames} == {(20, GROUND)}


@pytest.mark.parametrize("trimmed", [False, True])
def test_repainting_pose_3_changes_walk_and_run(out, trimmed):
    doodle(2).crop(doodle(2).getbbox() if trimmed else None).save(out / "poses/03.png")
    write_sprites(make_sprites(poses=out), out)
    assert which(tagged(out, "walk")) == [0, 2, 6, 9]
    assert which(tagged(out, "run")) == [1, 2, 5, 7, 9, 11]
    assert seen(tagged(out, "run")[1]) == seen(doodle(2))


def test_paint_on_the_sheet_is_not_passed_over_in_silence(out):
    sheet = opened(out / "sheet.png")
    sheet.paste(doodle(2), (2, 2))
    sheet.save(out / "sheet.png")
    assert which(make_sprites(poses=out / "sheet.png").images)[0] == 2
    assert "sheet.png has been changed" in " ".join(make_sprites(poses=out).notes)


@pytest.mark.parametrize("part", ["", "poses", "sheet.png", "aseprite.json", "pixi.json"])
def test_our_own_output_is_read_back_whole(tmp_path, part):
    sprites = two_directions()
    write_sprites(sprites, tmp_path)
    back = make_sprites(poses=tmp_path / part)
    assert (back.name, back.pivot, back.loops) == (sprites.name, sprites.pivot, sprites.loops)
    assert list(map(seen, back.images)) == list(map(seen, sprites.images))


def test_cues_are_never_drawn_twice(out, tmp_path):
    plain, cued = make_sprites(poses=out), make_sprites(poses=out, cues=True, palette=16)
    assert seen(plain.images[4]) == seen(doodle(4)) != seen(cued.images[4])
    write_sprites(cued, out)
    for source in (out, (out / "sheet.png"), "copied"):
        if source == "copied":
            source = (out / "poses").rename(tmp_path / "copied")
        again = make_sprites(poses=source, cues=True)
        assert list(map(seen, again.images)) == list(map(seen, cued.images))


def test_rewriting_removes_only_what_is_ours_and_stale(tmp_path):
    write_sprites(two_directions(), tmp_path)
    for name in ("notes.txt", "poses/99.png", "poses/03.kra"):
        (tmp_path / name).write_text("mine")
    loops = {name: Loop((n, n + 4), 0.1) for n, name in enumerate(CYCLES)}
    notes = write_sprites(doodled(images=tuple(doodles()[:8]), loops=loops), tmp_path)
    gone = {"diagram.svg", *(f"poses/{n:02}.png" for n in range(8, 12))}
    assert set(contents(tmp_path)) == FILES - gone | {"notes.txt", "poses/99.png", "poses/03.kra"}
    assert "save nothing" in notes[0]


@pytest.mark.parametrize("name", ["sheet.png", "poses/03.png", "poses/Pose 3.PNG"])
def test_a_users_own_pictures_are_not_replaced_or_mixed_with_ours(tmp_path, name):
    (tmp_path / "poses").mkdir()
    doodle(0).save(tmp_path / name)
    before = contents(tmp_path)
    with pytest.raises(PurrformError, match=f"{name}, which Purrform did not write"):
        write_sprites(doodled(), tmp_path)
    assert contents(tmp_path) == before


@pytest.mark.parametrize("name", ["poses/03.png", "sheet.png", "godot.tres", "aseprite.json"])
def test_a_file_that_was_changed_since_is_kept_and_named(out, name):
    if name.endswith(".png"):
        image = opened(out / name)
        image.paste(doodle(2), (0, 0))
        image.save(out / name)
    else:
        (out / name).write_bytes((out / name).read_bytes() + b" ")
    before = contents(out)
    for sprites in (doodled(), two_directions()):
        with pytest.raises(PurrformError, match=rf"changes made to \S*{name} since"):
            write_sprites(sprites, out)
    assert contents(out) == before
    (out / name).unlink()
    write_sprites(two_directions(), out)
    assert "poses/23.png" in contents(out)


@pytest.mark.parametrize("name", ["poses/03.png", "sheet.png"])
def test_a_repaint_stays_the_users_after_the_folder_is_made_from_it(out, name):
    image = opened(out / name)
    image.paste(doodle(2), (2, 2) if name == "sheet.png" else (0, 0))
    image.save(out / name)
    repaint, source = (out / name).read_bytes(), out / name if name == "sheet.png" else out
    for _ in range(2):
        write_sprites(make_sprites(poses=source), out)
    assert which(make_sprites(poses=out).images).count(2) == 2
    for other in (doodled(), make_sprites(poses=source, cell=20)):
        with pytest.raises(PurrformError, match=name):
            write_sprites(other, out)
    assert (out / name).read_bytes() == repaint


def test_a_changed_pose_is_not_deleted_as_stale(tmp_path):
    write_sprites(two_directions(), tmp_path)
    doodle(2).save(tmp_path / "poses/20.png")
    with pytest.raises(PurrformError, match=r"20\.png"):
        write_sprites(doodled(), tmp_path)


@pytest.mark.parametrize("repainted", [False, True])
def test_a_folder_that_lists_no_digests_is_checked_by_making_it_again(out, repainted):
    sheet = opened(out / "sheet.png")
    (out / "sheet.png").write_bytes(png(sheet, {"purrform": sheet.info["purrform"]}))
    if repainted:
        doodle(2).save(out / "poses/03.png")
        with pytest.raises(PurrformError, match=r"made to \S*03\.png since"):
            write_sprites(two_directions(), out)
    else:
        write_sprites(two_directions(), out)
    assert (out / "poses/23.png").exists() is not repainted


def test_windows_line_endings_are_no_change(out):
    (out / "godot.tres").write_bytes((out / "godot.tres").read_bytes().replace(b"\n", b"\r\n"))
    write_sprites(two_directions(), out)
    assert "walk_w" in (out / "godot.tres").read_text()


def test_a_failure_part_way_leaves_the_old_folder(out, monkeypatch):
    before, real = contents(out), Path.replace

    def failing(path, target):
        if path.parts[-2:] == ("new", "pixi.json"):
            raise OSError(28, "No space left on device")
        return real(path, target)

    monkeypatch.setattr(Path, "replace", failing)
    with pytest.raises(PurrformError, match="No space"):
        write_sprites(two_directions(), out)
    assert contents(out) == before


def test_the_saving_is_measured_against_separate_strips(tmp_path):
    noise = np.random.default_rng(0).integers(1, 256, (12, 48, 40, 4), np.uint8)
    first, second = write_sprites(doodled(images=tuple(map(Image.fromarray, noise))), tmp_path)
    apart, ours, saved = (int(n.replace(",", "")) for n in re.findall(r"([\d,]+) bytes", first))
    assert saved == apart - ours == pytest.approx(2 / 14 * apart, rel=0.1)
    opened(tmp_path / "sheet.png").save(tmp_path / "without texts.png")
    assert ours == (tmp_path / "without texts.png").stat().st_size
    assert f"{(32 - 12) * 44 * 52 * 4:,} bytes of texture" in second
