"""Every way of writing a take tells the same things."""

from dataclasses import replace

import numpy as np

import purrform


def test_a_plan_and_all_that_writes_it_give_every_note(tmp_path):
    times = np.arange(60) / 10
    path = purrform.curve_from_points(times, 0.3 * np.c_[np.sin(2 * times), np.cos(2 * times)])
    wand = purrform.curve_from_points([0, 0.5, 1], [(0, 0), (np.nan, 0), (0.2, 0)])
    rig = replace(purrform.load_rig(), notes=("A doubt about the rig.",))
    jumps = [purrform.Jump(3)]  # on a tight circle
    take = purrform.Take(rig).with_path(path, jumps=jumps).with_layer("tail-wag", wand)
    planned = purrform.plan(take)
    assert {*rig.notes, *wand.notes} < set(planned.notes)
    assert any("Left out the jump" in note for note in planned.notes)
    assert purrform.write(planned, tmp_path / "a.bvh") == planned.notes
    assert purrform.animate(take, tmp_path / "a.glb") == planned.notes
    assert purrform.animate(take, tmp_path / "a.purr") == planned.notes
    loop = purrform.TakeLoop(take, 0.8, 2.2)
    assert set(planned.notes) < set(purrform.write_loop(loop, tmp_path / "loop.glb"))
