import numpy as np
import pytest
from curves import corners, planned, standing
from measures import Measured

from purrform import Block, Post, PurrformError, Stage
from purrform.stage.props import bird_model, post_model
from purrform.stage.stage import MAX_BLOCKS

BLOCK = Block(0, 0, 1, 1, 0.3)


def test_a_stage_is_a_value():
    assert {Stage([BLOCK], Post(2, 0))} == {Stage((BLOCK,), Post(2.0, np.float64(0)))}
    assert Stage.playroom().post.perch(Stage.playroom())[1] == pytest.approx(0.27)


def test_a_post_stands_on_the_ground_and_is_not_ground():
    stage = Stage([BLOCK], Post(0.2, 0, heading=np.pi / 2, height=0.6, arm=0.4, string=0.3))
    assert stage.post.perch(stage) == pytest.approx([0.6, 0.6, 0])
    assert stage.height(np.array([0.2, 0.0])) == 0.3


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: Post(np.nan, 0), "post's x"),
        (lambda: Post(0, "1"), "post's z"),
        (lambda: Post(0, 0, height=0), "height"),
        (lambda: Post(0, 0, arm=0.01), "arm"),
        (lambda: Post(0, 0, string=0.7), "string"),
        (lambda: Stage([BLOCK], Post(0, -0.7)), "inside a block"),
        (lambda: Stage([BLOCK] * (MAX_BLOCKS + 1)), f"limit of {MAX_BLOCKS}"),
        (lambda: Stage(BLOCK), "list of Block"),
        (lambda: Stage([Post(0, 0)]), "list of Block"),
        (lambda: Stage(post=(0, 0)), "must be a Post"),
    ],
)
def test_bad_values_are_refused(make, words):
    with pytest.raises(PurrformError, match=words):
        make()


@pytest.mark.parametrize("model", [post_model, bird_model])
def test_meshes_face_outwards(model):
    for mesh, material in model(Post(0, 0)):
        a, b, c = mesh.positions[mesh.triangles.T]
        facing = (np.cross(b - a, c - a) * mesh.normals[mesh.triangles].sum(axis=1)).sum(axis=1)
        assert facing.min() > -1e-12, material.name
        assert (a * np.cross(b, c)).sum() > 0, material.name


ROUTES = {
    "dead on": [(0, -1.5), (0, 1.5)],
    "askew": [(-1, -1.1), (1.03, 1)],
    "just left": [(0.06, -1.5), (0.06, 1.5)],
    "ending in it": [(0, -1.5), (0, 0.1)],
    "starting in it": [(0.02, 0), (1.5, 0.3)],
    "turning in it": [(0, -1.5), (0, 0), (1.5, 0)],
    "back out of it": [(0, -1.5), (0, 0.05), (0.05, -1.5)],
    "through and back": [(0, -1.5), (0, 0.5), (0.01, -1.5)],
    "looping it": [(0.2, -1.5), (0.2, 0.2), (-0.2, 0.2), (-0.2, -0.2), (1.5, -0.2)],
}


@pytest.mark.parametrize("speed", [0.5, 2.5])
@pytest.mark.parametrize("route", ROUTES)
def test_routes_go_round_the_post(route, speed):
    post = Post(0, 0)
    plan = planned(corners(ROUTES[route], speed), Stage(post=post))
    measured = Measured(plan)
    soles = np.concatenate(measured.soles, axis=1)
    assert np.linalg.norm(soles[..., ::2], axis=2)[soles[..., 1] < 0.03].min() > post.footing[2]
    body = measured.points[:, [*plan.rig.anatomy.spine, plan.rig.anatomy.head], ::2]
    assert np.linalg.norm(body, axis=2).min() > 0.12
    assert "jump" not in {gait.name for gait in plan.gaits}
    assert measured.faults() == {}
    for time, end in (0, ROUTES[route][0]), (plan.duration, ROUTES[route][-1]):
        assert np.linalg.norm(plan.track(time)[0][0, ::2] - end) < (
            0.1 if np.hypot(*end) > 1 else 0.6
        )


def test_a_detour_keeps_to_the_side_that_was_drawn_and_a_clear_route_is_untouched():
    stage, times = Stage(post=Post(0, 0)), np.linspace(0, 6, 50)
    for side in (-1, 1):
        plan = planned(corners([(0.08 * side, -1.5), (0.08 * side, 1.5)], 0.6), stage)
        assert (side * plan.track(times)[0][:, 0]).min() > 0
    clear = corners([(0.45, -1.5), (0.45, 1.5)], 0.6)
    assert np.array_equal(planned(clear, stage).track(times)[0], planned(clear).track(times)[0])


def test_a_wand_held_on_the_post_stands_the_animal_beside_it():
    plan = planned(standing(1.0), Stage(post=Post(0, 0)))
    assert np.linalg.norm(plan.track(0.5)[0]) > 0.3
