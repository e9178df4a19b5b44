import numpy as np
import pytest
from curves import planned, steady, wander
from measures import Measured

import purrform
from purrform import ForcedGait, PurrformError, Style
from purrform.locomotion.style import STYLES


def walking(**sliders):
    return Measured(planned(steady(0.6), style=Style(**sliders)), 2.0, 6.0)


@pytest.mark.parametrize(
    ("slider", "figure"),
    [
        ("crouch", lambda seen: -seen.hips[:, 1].mean()),
        ("bounce", lambda seen: seen.hips[:, 1].std()),
        ("stride", lambda seen: -len(seen.plan.stances[0])),
        ("energy", lambda seen: seen.heights[1].min(axis=1).max()),
        ("energy", lambda seen: seen.points[:, seen.anatomy.tail[-1], 1].mean()),
    ],
)
def test_each_slider_does_what_it_says(slider, figure):
    assert figure(walking(**{slider: -1})) < figure(walking()) < figure(walking(**{slider: 1}))


def test_a_sneak_stalks_and_is_not_only_a_low_walk():
    low, sneak = (
        Measured(planned(steady(0.35, 8.0), style=style), 2.5, 7.0)
        for style in (Style(crouch=1, stride=0.3), "sneak")
    )
    head, blade = sneak.anatomy.head, sneak.anatomy.legs[1].blade

    def figures(seen):
        swings = seen.plan.stances[1][3:-2, 0] - seen.plan.stances[1][2:-3, 1]
        return np.array([
            1 / np.ptp(seen.points[:, head, 1]),
            1 / np.ptp(seen.angles(head)[0]).clip(1e-6),
            1 / np.ptp(seen.hips[:, 1]),
            np.ptp(seen.motion.shifts[:, blade, 1]),
            swings.mean(),
        ])  # fmt: skip

    assert (figures(sneak) > figures(low) * (3, 10, 1.5, 1.5, 1.05)).all()
    assert sneak.points[:, head, 1].max() < sneak.hips[:, 1].min()


EXTREMES = [
    Style(*signs) for signs in ((1, 1, 1, 1), (-1, 1, -1, 1), (1, -1, -1, -1), (-1, 1, 1, -1))
]


@pytest.mark.parametrize("style", [*STYLES, *EXTREMES], ids=str)
def test_every_style_is_sound_in_every_gait(style):
    assert Measured(planned(wander(5, jumps=1), style=style)).faults() == {}


def test_style_changes_smoothly_between_blended_paths():
    take = purrform.Take().with_path(steady(0.6, 4), style="sneak")
    seen = Measured(purrform.plan(take.with_path(steady(0.6, 4), style="happy", join="extend")))
    assert seen.faults() == {}
    assert seen.hips[-1, 1] > seen.hips[0, 1] + 0.04


@pytest.mark.parametrize(
    ("gait", "speed"), [("walk", 3.0), ("trot", 0.3), ("trot", 5.0), ("gallop", 0.7)]
)
def test_a_gait_can_be_forced_over_a_span(gait, speed):
    curve = steady(speed, 9.0)
    plan = planned(curve, gaits=[ForcedGait(gait, 3.0, 6.0)])
    span = max((s for s in plan.gaits if s.name == gait), key=lambda s: s.end - s.start)
    ends = np.interp([3.0, 6.0], curve.times, curve.positions[:, 2])
    reached = plan.track([span.start, span.end])[0][:, 2]
    assert reached == pytest.approx(ends, abs=0.3 + 0.6 * speed)
    assert any("Slowed" in note for note in plan.notes) == (speed > 2)
    assert Measured(plan).faults() == {}


def test_unknown_styles_and_gaits_are_refused():
    with pytest.raises(PurrformError, match="plain, sneak, happy, tired"):
        planned(steady(1), style="jolly")
    with pytest.raises(PurrformError, match="-1 to 1"):
        Style(crouch=2)
    with pytest.raises(PurrformError, match="walk, trot, gallop"):
        planned(steady(1), gaits=[ForcedGait("hop", 0, 1)])
