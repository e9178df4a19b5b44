import numpy as np
import pytest
from curves import clock, standing, steady, wand
from measures import Measured

import purrform
from purrform import PurrformError, Take
from purrform.layers.tools import TOOLS

REST = (0, 0, 0)


def going_to(place, turn=None):
    """A wand that gets somewhere in a second, and stays for three."""
    return wand({0: REST, 1: place, 4: place}, turn and {0: REST, 1: turn, 4: turn})


def acted(tool, recording, path=None, **options):
    """The same take with and without a layer, from when the wand has arrived."""
    take = Take().with_path(path or standing())
    layered = take.with_layer(tool, recording, **options)
    return [Measured(purrform.plan(each), 2.0, 3.8) for each in (layered, take)]


def test_the_tools_of_the_command_line_are_all_there():
    names = "head-aim joint leg-ik-global leg-ik-local path-translation spine tail-wag"
    assert sorted(TOOLS) == names.split()


@pytest.mark.parametrize("axis", range(3))
@pytest.mark.parametrize("way", [-1, 1])
def test_path_translation_moves_the_body_until_the_legs_run_out(axis, way):
    moves = []
    for metres in (0.15, 0.4, 5.0):
        seen, plain = acted("path-translation", going_to(way * metres * np.eye(3)[axis]))
        assert seen.faults() == {}
        moves.append(way * (seen.hips - plain.hips)[:, axis].mean())
    assert 0.005 < moves[0] < moves[1] < moves[2] < 0.12


def test_a_crouch_can_be_acted_over_a_trot():
    seen, plain = acted("path-translation", going_to((0, -0.4, 0)), steady(1.5))
    assert seen.faults() == {}
    assert (plain.hips - seen.hips)[:, 1].min() > 0.04


def test_a_wag_travels_to_the_tip_and_grows():
    times = clock(4)
    wag = purrform.curve_from_points(times, np.outer(0.2 * np.sin(6 * times), [1, 0, 0]))
    seen, plain = acted("tail-wag", wag)
    tail, waves = seen.anatomy.tail, []
    for bone in (tail[1:3], tail[-2:]):
        sideways = (seen.direction(*bone) - plain.direction(*bone))[:, 0]
        basis = np.column_stack([np.sin(6 * seen.times), np.cos(6 * seen.times)])
        waves.append(complex(*np.linalg.lstsq(basis, sideways)[0]))
    assert abs(waves[1]) > 1.3 * abs(waves[0]) > 0.2
    assert np.angle(waves[0] / waves[1]) > 0.8


@pytest.mark.parametrize("recording", [going_to((0.25, 0, 0)), going_to(REST, (0, 0.7, 0))])
def test_head_aim_is_shared_with_the_neck(recording):
    seen, plain = acted("head-aim", recording)
    neck, head = (
        (seen.angles(joint)[0] - plain.angles(joint)[0]).mean()
        for joint in (seen.anatomy.neck[0], seen.anatomy.head)
    )
    assert head == pytest.approx(0.65, abs=0.1)
    assert 0.25 < neck / head < 0.6


@pytest.mark.parametrize("tool", ["leg-ik-local", "leg-ik-global"])
def test_a_paw_goes_where_the_wand_does(tool):
    place = np.array([0.02, 0.11, 0.08])
    seen, plain = acted(tool, going_to(place), leg="LF")
    toes = seen.anatomy.legs[1].toes
    moved = (seen.points - plain.points)[:, toes].mean(axis=0)
    assert moved == pytest.approx(place * 1.5 * seen.size / 0.4, abs=0.008)
    assert seen.down[:, [0, 2, 3]].all()


def test_a_global_paw_stays_put_while_a_local_one_goes_with_the_body():
    def drift(tool):
        take = Take().with_path(standing()).with_layer(tool, going_to((0, 0.1, 0.08)), leg="LF")
        leaning = take.with_layer("path-translation", going_to((0.2, 0, 0)))
        first, second = (purrform.plan(each).pose(3.0).world()[0][0] for each in (take, leaning))
        return np.linalg.norm((second - first)[take.rig.anatomy.legs[1].toes])

    assert drift("leg-ik-global") < 0.004 < 0.02 < drift("leg-ik-local")


@pytest.mark.parametrize("speed", [0.6, 2.5, 4.0])
@pytest.mark.parametrize("leg", ["LF", "RH"])
def test_a_global_target_that_is_left_behind_is_let_go_without_a_snap(speed, leg):
    take = Take().with_path(steady(speed, 8.0))
    swat = wand({0: REST, 1: (0, 0.3, 0.3), 2: (0, 0.15, 0.1)})
    plan = purrform.plan(take.with_layer("leg-ik-global", swat, leg=leg, at=2, hold=True))
    assert Measured(plan).spin()[0] < 4000
    assert plan.pose(6.5).rotations == pytest.approx(
        purrform.plan(take).pose(6.5).rotations, abs=1e-6
    )


def test_clips_that_cannot_do_what_they_ask_are_noted():
    def notes(tool, recording, at=1.0):
        take = Take().with_path(steady(0.6)).with_layer(tool, recording, at=at)
        return " ".join(purrform.plan(take).notes)

    assert "does nothing" in notes("path-translation", going_to(REST, (0, 1, 0)))
    assert "Only a standing animal rears" in notes("spine", going_to((0, 0.4, 0)))
    assert notes("spine", going_to((0, 0.4, 0)), at=7.0) == ""


def test_a_leg_eases_into_full_reach_and_swivels():
    seen = acted("leg-ik-local", wand({0: REST, 1.5: (0, 0.2, 0.1), 4: (0, 1, 3)}), leg="RF")[0]
    leg = seen.anatomy.legs[3]
    bend = np.arccos(
        (seen.direction(leg.upper, leg.lower) * seen.direction(leg.lower, leg.foot)).sum(1)
    )
    assert 0.1 < bend.min() < 0.7
    assert seen.spin()[0] < 1000

    plain, swivelled = (
        acted("leg-ik-local", going_to((0, 0.12, 0.08), (0, 0, roll)), leg="RF")[0].points[-1]
        for roll in (0.0, 0.7)
    )
    assert swivelled[leg.toes] == pytest.approx(plain[leg.toes], abs=0.003)
    assert abs(swivelled[leg.lower, 0] - plain[leg.lower, 0]) > 0.02


@pytest.mark.parametrize("lift", [0.25, 0.4, 3.0])
def test_rearing_keeps_the_weight_over_planted_hind_paws(lift):
    seen = acted("spine", going_to((0, lift, 0)))[0]
    assert seen.down[:, ::2].all()
    assert not seen.down[:, 1::2].any()
    assert (seen.chest - seen.hips)[:, 1].min() > 0.12
    paws = (seen.soles[0] + seen.soles[2]).mean(axis=1) / 2
    assert abs((seen.hips + seen.chest) / 2 - paws)[:, ::2].max() < 0.03
    assert Measured(seen.plan, planted=(0, 2)).faults() == {}


def test_a_walking_animal_keeps_its_front_paws_down():
    seen, plain = acted("spine", going_to((0, 1.0, 0)), steady(0.6))
    assert seen.faults() == {}
    assert (seen.down == plain.down).mean() > 0.97


def test_the_spine_arches_and_twists():
    seen, plain = acted("spine", going_to((0, 0, -0.4), (0, 0, 0.8)))
    spine = seen.anatomy.spine
    hump = [(s.points[:, spine[3]] - (s.hips + s.chest) / 2)[:, 1].mean() for s in (seen, plain)]
    assert hump[0] > hump[1] + 0.015
    left, right = (seen.points[:, leg.blade, 1] for leg in seen.anatomy.legs[1::2])
    assert (left - right).mean() > 0.01
    assert seen.faults() == {}


def test_the_joint_tool_turns_just_its_joint():
    seen, plain = acted("joint", going_to(REST, (0.4, 0, 0)), joint="jaw")
    change = abs(seen.motion.rotations - plain.motion.rotations).max(axis=(0, 2))
    assert np.flatnonzero(change > 1e-6).tolist() == [seen.anatomy.jaw]
    assert 2 * np.arcsin(seen.motion.rotations[-1, seen.anatomy.jaw, 0]) == pytest.approx(
        0.4, abs=0.02
    )


@pytest.mark.parametrize(
    ("tool", "target", "words"),
    [
        ("tail", {}, "no tool 'tail'.*tail-wag"),
        ("leg-ik-local", {}, "needs a leg.*LH, LF, RH, RF"),
        ("leg-ik-local", {"leg": "XF"}, "no leg 'XF'.*LH, LF, RH, RF"),
        ("joint", {"joint": "tale_1"}, "Did you mean tail_1.*pelvis"),
        ("spine", {"leg": "LF"}, "takes no leg"),
    ],
)
def test_an_unknown_name_is_refused_with_the_valid_ones(tool, target, words):
    with pytest.raises(PurrformError, match=words):
        Take().with_path(standing()).with_layer(tool, standing(), **target)
