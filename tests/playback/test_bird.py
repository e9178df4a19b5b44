"""The animal in the playroom: with the bird, on the ramps, in pictures and in a GLB."""

import av
import numpy as np
import pytest
from curves import corners, planned, wand
from PIL import Image
from readers import Player, validator_complaints

import purrform
from purrform import Post, PurrformError, Stage, Take
from purrform.geometry.filters import runs
from purrform.playback.bird import Colliders
from purrform.render.animal import Skin
from purrform.render.camera import Camera
from purrform.render.follow_camera import FollowCamera
from purrform.render.renderer import Renderer
from purrform.stage import stage as sizes

ROOM = Stage.playroom()
PERCH = ROOM.post.perch(ROOM)
SWIPE = {
    0: (0, 0, 0),
    0.6: (-0.12, 0.24, 0.17),
    0.8: (-0.16, 0.28, 0.2),
    0.95: (-0.27, 0.31, -0.05),
    1.4: (-0.05, 0.1, 0),
    3: (0, 0, 0),
}


@pytest.fixture(scope="module")
def approach():
    return Take(stage=ROOM).with_path(corners([(0.6, 0.53), (-0.31, 0.53)], 0.5))


@pytest.fixture(scope="module")
def swat(approach):
    arrival = purrform.plan(approach).duration
    return purrform.plan(approach.with_layer("leg-ik-global", wand(SWIPE), at=arrival, leg="LF"))


def norm(vectors):
    return np.linalg.norm(vectors, axis=-1)


def gaps(points, capsules):
    """From points (frames, n, 3) to the nearest of each frame's capsules, (frames, n)."""
    a, run = capsules[:, None, :, :3], (capsules[..., 3:6] - capsules[..., :3])[:, None]
    arms = points[:, :, None] - a
    shares = ((arms * run).sum(-1) / (run * run).sum(-1).clip(1e-18)).clip(0, 1)
    return (norm(arms - shares[..., None] * run) - capsules[:, None, :, 6]).min(axis=2)


def test_a_stage_without_a_post_has_no_bird():
    with pytest.raises(PurrformError, match=r"no post.*Stage\.playroom"):
        planned(corners([(0, 0), (0, 1)], 1)).bird(0)


@pytest.mark.parametrize("height", [None, 0.8])
def test_capsules_fit_the_posed_skin(height):
    rig = purrform.load_rig(height=height)
    motion = planned(corners([(0, 0), (0, 5)], 3), rig=rig).pose(1.0)
    positions, turns = motion.world()
    skin = Skin(rig).pose(positions[0] / rig.hip_height, turns[0])[0][::7] * rig.hip_height
    outside = gaps(skin[None], Colliders(rig).posed(motion))[0] / rig.hip_height
    assert abs(np.median(outside)) < 0.03
    assert np.percentile(outside, 95) < 0.08


def test_a_swat_knocks_the_bird_and_standing_by_does_not(approach, swat):
    quiet = purrform.plan(approach)
    assert not quiet.hits()
    assert np.array_equal(quiet.bird(quiet.duration)[0][0], PERCH)
    first = swat.hits()[0]
    assert first.part == "LF"
    assert first.speed > 0.4
    assert 0.6 < first.time - quiet.duration < 1.2
    times = np.arange(0, swat.duration, 1 / 120)
    positions, rotations = swat.bird(times)
    assert norm(positions[times < first.time - 0.02] - PERCH).max() == 0
    assert norm(positions - PERCH).max() > 0.1
    assert norm(rotations) == pytest.approx(1)
    nearest = gaps(positions[:, None], Colliders(swat.rig).posed(swat.pose(times))).min()
    assert nearest > 0.95 * sizes.BIRD_RADIUS * ROOM.post.height


def test_running_into_the_bird_knocks_it_and_cutting_past_it_does_not():
    assert planned(corners([(-0.62, -2), (-0.62, 1.4)], 3), ROOM).hits()[0].part == "head"
    take = Take(stage=ROOM).with_path(corners([(-0.62, -0.6), (-0.62, 0.1)], 0.5))
    plan = purrform.plan(take.with_path(corners([(-0.62, 1.2), (-0.62, 2)], 0.5), join="separate"))
    assert not plan.hits()


def test_the_glb_holds_the_stage_and_the_same_bird(swat, tmp_path):
    start = swat.hits()[0].time - 0.5
    purrform.write(swat, tmp_path / "swat.glb", fps=50, span=(start, start + 2))
    player = Player(tmp_path / "swat.glb")
    nodes = {node["name"]: index for index, node in enumerate(player.json["nodes"])}
    props = [player.json["nodes"][i] for i in player.json["nodes"][nodes["stage"]]["children"]]
    names = ["floor", "ramp_1", "platform_2", "ramp_3", "post", "string", "bird"]
    assert [node["name"] for node in props] == names
    assert not any("skin" in node for node in props)
    (animation,) = player.json["animations"]
    assert len({sampler["input"] for sampler in animation["samplers"]}) == 1

    positions, rotations = swat.bird(start + np.arange(len(player.times)) / 50)
    world = player.matrices(player.times)
    assert norm(world[:, nodes["bird"], :3, 3] - positions).max() < 1e-6
    assert abs((player.tracks[nodes["bird"], "rotation"] * rotations).sum(1)).min() > 1 - 1e-6

    (string,) = player.json["meshes"][props[-2]["mesh"]]["primitives"]
    end, *moves = (
        player.document.accessor(each["POSITION"])[:6].mean(axis=0)
        for each in (string["attributes"], *string["targets"])
    )
    ends = end + player.tracks[nodes["string"], "weights"].reshape(-1, 4) @ moves
    ends = np.einsum("fij,fj->fi", world[:, nodes["string"]], np.c_[ends, np.ones(len(ends))])
    loops = world[:, nodes["bird"]] @ (0, sizes.LOOP * ROOM.post.height, 0, 1)
    assert norm(ends - loops).max() < 1e-5
    assert not validator_complaints(tmp_path / "swat.glb")


def test_a_flat_stage_adds_nothing_to_the_glb(tmp_path):
    plan = planned(corners([(0, 0), (0, 0.5)], 1))
    purrform.write(plan, tmp_path / "flat.glb", fps=5)
    written, model = Player(tmp_path / "flat.glb").json, plan.rig.binding.document.json
    assert [len(written[kind]) for kind in ("nodes", "meshes")] == [
        len(model[kind]) for kind in ("nodes", "meshes")
    ]


OVER_THE_RAMPS = {
    "walk": ([(0, 0.8), (0, 5.8)], 0.6),
    "trot": ([(0.1, 0), (0, 6.4)], 1.5),
    "gallop": ([(0, -2), (0, 9)], 3.5),
    "turn on top": ([(-0.2, 1.0), (0.25, 3.6), (-0.25, 3.6), (0.1, 1.0)], 0.8),
}


@pytest.mark.parametrize("route", OVER_THE_RAMPS)
def test_skinned_paws_neither_slide_hover_nor_sink_on_the_ramps(route, tmp_path):
    """In shares of the height of the back, with the file's own blocks as the ground."""
    plan = planned(corners(*OVER_THE_RAMPS[route]), ROOM)
    purrform.write(plan, tmp_path / "ramps.glb", fps=120)
    player = Player(tmp_path / "ramps.glb")
    rest = plan.rig.parts[0].positions
    back = rest[abs(rest[:, 2]) < 0.05, 1].max()
    tops = [
        player.document.accessor(mesh["primitives"][0]["attributes"]["POSITION"]).astype(float)
        for mesh in player.json["meshes"]
        if mesh["name"].startswith(("ramp", "platform"))
    ]

    def ground(points):
        heights = np.zeros(points.shape[:-1])
        for corner, along, _, across in tops:
            sides = np.array([along - corner, across - corner])
            shares = (points[..., ::2] - corner[::2]) @ np.linalg.inv(sides[:, ::2])
            over = (abs(shares - 0.5) <= 0.5 + 1e-6).all(axis=-1)
            heights = np.maximum(heights, over * (corner[1] + shares @ sides[:, 1]))
        return heights

    slides = []
    for stances, (side, end) in zip(
        plan.stances, [(1, -1), (1, 1), (-1, -1), (-1, 1)], strict=True
    ):
        own = (rest[:, 1] < 0.07 * back) & (side * rest[:, 0] > 0) & (end * rest[:, 2] > 0)
        paw = player.vertices(player.times, np.flatnonzero(own)[::2])
        heights = (paw[..., 1] - ground(paw)) / back
        assert heights.min() > -0.01
        assert paw[..., 1].min(axis=1).max() > 0.3
        for down, up in stances:
            middle = abs(player.times - (down + up) / 2) < 0.2 * (up - down)
            assert heights[middle].min(axis=1).max(initial=0) < 0.01
        moves = norm(np.diff(paw, axis=0)) / back
        touching = np.maximum(heights[1:], heights[:-1]) < 0.015
        stillest = np.where(touching, moves, np.inf).min(axis=1)
        for start, stop in runs(touching.any(axis=1)):
            edge = round(0.3 * (stop - start))
            if stop - start > 3:
                slides.append(stillest[start + edge : stop - edge].sum())
    assert len(slides) > 30
    assert np.mean(slides) < 0.004
    assert max(slides) < 0.03


def blue(picture):
    red, _, blue = np.moveaxis(np.asarray(picture, int), -1, 0)
    return blue > red + 70


def test_the_bird_is_drawn_where_it_is_and_casts_a_shadow(swat):
    pose = [each[0] for each in swat.pose(0).world()]
    camera, aside = Camera(np.add(PERCH, (0, 0.9, -1.6)), PERCH * (1, 0.6, 1)), PERCH + 0.15
    with Renderer(swat.rig, ROOM, (320, 240)) as renderer:
        hanging = renderer.draw(*pose, camera)
        moved = renderer.draw(*pose, camera, (aside, ROOM.post.turn))
    for picture, place in (hanging, PERCH), (moved, aside):
        x, y, _ = camera.project(place, 4 / 3)
        assert norm(np.argwhere(blue(picture)).mean(axis=0) - (120 - 120 * y, 160 + 160 * x)) < 4
    floor = slice(np.argwhere(blue(hanging))[:, 0].max() + 10, None)
    assert (moved[floor].astype(int) - hanging[floor]).max() > 15


@pytest.mark.parametrize("suffix", ["mp4", "webm", "gif", "png"])
def test_every_kind_of_picture_shows_the_bird(swat, suffix, tmp_path):
    path, start = tmp_path / f"swat.{suffix}", swat.hits()[0].time
    purrform.write(swat, path, size=(480, 320), fps=5, span=(start, start + 0.4))
    if suffix in ("gif", "png"):
        picture = np.asarray(Image.open(path).convert("RGB"))[: 160 if suffix == "png" else None]
    else:
        with av.open(path) as container:
            picture = next(container.decode(video=0)).to_ndarray(format="rgb24")
    assert blue(picture).sum() > 30


@pytest.mark.parametrize("aspect", [16 / 9, 9 / 16])
def test_the_camera_keeps_the_bird_in_frame_during_play(swat, aspect):
    follow, times = FollowCamera(swat, aspect), np.arange(2, swat.duration, 0.05)
    for time, place in zip(times, swat.bird(times)[0], strict=True):
        assert abs(follow.at(time).project(place, aspect)[:2]).max() < 0.9


@pytest.mark.parametrize("speed", [0.5, 3.0])
@pytest.mark.parametrize("side", [-0.6, 0.6])
def test_the_post_never_hides_the_animal(side, speed):
    plan = planned(corners([(0, -2), (0, 2)], speed), Stage(post=Post(side, 0)))
    follow, times = FollowCamera(plan, 16 / 9), np.arange(0, plan.duration, 0.02)
    eyes = np.array([follow.at(time).eye for time in times])
    sight = np.linspace(plan.pose(times).world()[0], eyes[:, None], 60)
    assert norm(sight[..., ::2] - (side, 0)).min() > 0.06
