import moderngl
import numpy as np
import pytest
from rigs import edited_cat, rerolled_cat

from purrform import make_sprites
from purrform.body.loader import load_rig
from purrform.errors import PurrformError
from purrform.sprites.from_rig.cartoon import CartoonModel, CartoonPose
from purrform.sprites.from_rig.cycles import twelve_poses
from purrform.sprites.from_rig.render import animal_sprites
from purrform.sprites.from_rig.shared_poses import PHASES, posed, stride_of
from purrform.sprites.sprites import CYCLES

CELL = (80, 64)


@pytest.fixture(scope="module")
def cat():
    return load_rig()


@pytest.fixture(scope="module")
def sprites(cat):
    return animal_sprites(cat, cell=CELL)


def alphas(sprites):
    return np.array([np.asarray(image)[..., 3] for image in sprites.images])


def clear_of_the_edges(sprites):
    alpha = alphas(sprites)
    return not (alpha[:, [0, -1]].any() or alpha[:, :, [0, -1]].any())


@pytest.mark.parametrize("gait", ["walk", "trot", "gallop"])
def test_a_stride_loops_and_its_planted_paws_pass_at_its_speed(cat, gait):
    stride = stride_of(cat, gait)
    joints = posed(cat, stride.rows)[0]
    moves = np.roll(joints, -1, axis=0) - joints
    steps = np.linalg.norm(moves, axis=(1, 2))
    assert steps[-1] < 1.2 * max(steps[0], steps[-2])
    passing = moves[:, [leg.toes for leg in cat.anatomy.legs], 2][stride.down]
    assert np.median(passing) == pytest.approx(-stride.speed * stride.duration / PHASES, rel=0.03)
    assert stride.flying.any() == (gait != "walk")


def test_the_shared_poses_stand_and_the_run_flies_and_the_report_is_true(cat):
    figure = CartoonModel(cat)
    acts, legs = twelve_poses(figure.rig), cat.anatomy.legs
    joints, turns = posed(figure.rig, acts.rows)
    heights = np.array(
        [figure.skin(CartoonPose(*pose))[0][:, 1] for pose in zip(joints, turns, strict=True)]
    )
    paws = np.column_stack([heights[:, figure.legs[:, leg] > 0.9].min(axis=1) for leg in range(4)])
    assert np.abs([paws[3, [0, 3]], paws[9, [1, 2]]]).max() < 0.015
    assert (paws[list(CYCLES["run"].poses)].min(axis=1) > 0.1).sum() == 2
    assert paws[list(CYCLES["walk"].poses)].min(axis=1).max() < 0.015

    moving = joints[:, [j for leg in legs for j in (leg.upper, leg.lower, leg.foot, leg.toes)]]
    for name in ("walk", "run"):
        poses = moving[list(CYCLES[name].poses)]
        steps = np.linalg.norm(poses - np.roll(poses, 1, axis=0), axis=(1, 2))
        ratio = steps.max() / steps.mean()
        assert ratio < 1.1
        assert f"{ratio:.2f} times" in acts.notes[0]


def test_twelve_poses_fill_the_cell_on_one_ground_line(sprites):
    assert sprites.is_twelve
    assert len({image.tobytes() for image in sprites.images}) == 12
    assert clear_of_the_edges(sprites)
    boxes = np.array([image.getbbox() for image in sprites.images])
    assert boxes[:, 2].max() - boxes[:, 0].min() > 0.8 * CELL[0]
    assert boxes[list(CYCLES["run"].poses), 0].min() >= int(0.12 * CELL[0])
    below = boxes[:, 3] - sprites.pivot[1]
    assert (below < 0).sum() == 2
    assert below.max() <= 3
    for alpha, (x, y, _) in zip(alphas(sprites), sprites.heads, strict=True):
        assert alpha[int(y), int(x)] == 255
        assert x > sprites.pivot[0]


def test_edges_are_ink_with_straight_alpha(sprites):
    pixels = np.asarray(sprites.images[0]).astype(int)
    edge = pixels[(pixels[..., 3] > 60) & (pixels[..., 3] < 200), :3]
    assert 20 < np.median(edge[:, 0]) < 70
    assert np.percentile(np.abs(edge - np.median(edge, axis=0)), 90) < 6


def test_another_size_and_other_bones_give_the_same_pictures(sprites, tmp_path):
    other = animal_sprites(load_rig(rerolled_cat(tmp_path)), cell=CELL)
    assert np.abs(alphas(other) / 255 - alphas(sprites) / 255).mean() < 0.002
    assert other.loops["run"].seconds == pytest.approx(3**0.5 * sprites.loops["run"].seconds, 0.01)


def test_a_bare_animal_in_four_directions_with_full_cycles(tmp_path):
    def bare(_, anatomy):
        for role in ("tail", "jaw", "belly", "ears", "eyes", "eyelids"):
            del anatomy[role]

    rig, calls = load_rig(edited_cat(tmp_path, bare)), []
    made = animal_sprites(
        rig, cell=(33, 47), directions=4, frames=2, progress=lambda *call: calls.append(call)
    )
    names = ("walk", "trot", "gallop", "tired", "sleep", "run")
    assert list(made.loops) == [name + way for way in ("", "_n", "_w", "_s") for name in names]
    assert made.loops["run_w"] == made.loops["gallop_w"]
    assert calls[-1] == (40, 40) == (len(made.images), len(made.heads))
    assert clear_of_the_edges(made)
    east, west = (made.heads[made.loops[name].frames[0]][0] for name in ("walk", "walk_w"))
    assert west < made.pivot[0] < east


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"directions": 3}, "1, 4 or 8"),
        ({"frames": 1}, "from 2 to 120"),
        ({"frames": 2.5}, "frames must be a whole number"),
        ({"cell": (8, 64)}, "from 16"),
        ({"cell": (64,)}, "cell must be a whole number or a list of 2"),
        ({"cell": (2040, 2040), "directions": 8}, "do not fit a sheet"),
    ],
)
def test_bad_options_are_refused(cat, options, message):
    with pytest.raises(PurrformError, match=message):
        make_sprites(rig=cat, **options)


def test_without_opengl_it_says_what_to_install(cat, monkeypatch):
    def fail(**_):
        raise RuntimeError("no driver")

    monkeypatch.setattr(moderngl, "create_context", fail)
    with pytest.raises(PurrformError, match=r"OpenGL 3\.3.*Install"):
        animal_sprites(cat, cell=CELL)
