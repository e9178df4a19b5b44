"""Named channels reach the right columns, and only those of their own table."""

import subprocess
import sys
from typing import Annotated

import numpy as np
import pytest
from numba.core.errors import TypingError

from purrform.geometry.vec_quat import Point
from purrform.runtime.channels import Channel, Channels
from purrform.runtime.jit import kernel
from purrform.solver.channels import ActingOffsets, Goals, LegGoals, ReachMargin


class Limb(Channels):
    bend: Channel
    tip: Point


class Puppet(Channels):
    height: Channel
    limbs: Annotated[Limb, 2]
    tail: Annotated[Channel, 3]
    beads: Annotated[Point, ...]


def _move(table):
    for row in range(len(table)):
        puppet = Puppet(table[row])
        before = puppet.height
        puppet.height += 100
        puppet.limbs[1].tip.y = -before
        puppet.tail[2] *= puppet.limbs[0].bend
        puppet.beads[1].z = 0.5


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("move", [_move, kernel(_move)], ids=["python", "kernel"])
def test_channels_of_one_row_are_the_declared_columns(move, order):
    table = np.arange(36.0).reshape(2, 18).copy(order)
    expected = table.copy()
    expected[:, [0, 7, 11, 17]] = [[100, 0, 11, 0.5], [118, -18, 29 * 19, 0.5]]
    move(table)
    np.testing.assert_array_equal(table, expected)


@pytest.mark.parametrize("order", "CF")
def test_channels_of_many_rows_are_views(order):
    table = np.zeros((3, 15), order=order)
    puppet = Puppet(table)
    puppet.limbs.tip.x += [1, 2]
    puppet[1:].limbs[0].bend = 7
    puppet.beads.plan[:] = 3
    assert table[:, [2, 6, 1, 12, 14]].tolist() == [[1, 2, 0, 3, 3], *[[1, 2, 7, 3, 3]] * 2]
    assert np.count_nonzero(table) == 14
    assert Puppet.columns().limbs.tip.x.tolist() == [2, 6]


def _read_offsets_from_goals(row):
    return LegGoals(row).hold


def _view_as_margin(row):
    return ReachMargin(row).rise


def test_a_table_refuses_the_channels_of_another():
    leg = LegGoals.zeros()
    assert ActingOffsets.zeros().legs[0].hold == 0
    with pytest.raises(AttributeError, match="hold"):
        _read_offsets_from_goals(leg.values)
    with pytest.raises(AttributeError, match="hold"):
        leg.hold = 1.0
    with pytest.raises(TypingError, match="hold"):
        kernel(_read_offsets_from_goals)(leg.values)


@pytest.mark.parametrize("view", [_view_as_margin, kernel(_view_as_margin)])
def test_a_view_refuses_the_rows_of_another_table(view):
    with pytest.raises(ValueError, match="ReachMargin has 5 columns"):
        view(Goals.zeros().values)


def test_mypy_keeps_tables_apart(tmp_path):
    program = tmp_path / "mixed.py"
    program.write_text(
        "from purrform.solver.channels import Goals, ReachMargin\n"
        "def mix(goals: Goals, margin: ReachMargin) -> None:\n"
        "    goals.legs[0].ball.y += margin.rise\n"
        "    goals.legs[0].hold = 1.0\n"
        "    mix(margin, margin)\n"
    )
    command = [sys.executable, "-m", "mypy", "--follow-imports=silent", str(program)]
    found = subprocess.run(command, capture_output=True, text=True, check=False).stdout
    assert '"LegGoals" has no attribute "hold"' in found
    assert 'incompatible type "ReachMargin"; expected "Goals"' in found
    assert "Found 2 errors" in found
