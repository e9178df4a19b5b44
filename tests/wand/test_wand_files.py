import numpy as np
import pytest

from purrform import PurrformError, read_curve, read_wand


@pytest.fixture
def file(tmp_path):
    def write(text):
        (tmp_path / "wand.csv").write_text(text)
        return tmp_path / "wand.csv"

    return write


@pytest.mark.parametrize(
    ("text", "up"),
    [
        ("t,qx,qy,qz,qw\n0,0,0,0,1\n1,0,0.6,0,0.8\n", None),
        ("Run 1\n\nTime (ms);Quat W;Quat X;Quat Y;Quat Z\n0;1;0;0;0\n1000;0,8;0;0,6;0\n", None),
        ("time,x,y,z,w\n0,0,0,0,1\n1,0,0.6,0,0.8\n", None),
        ("t,x,y,z,qx,qy,qz,qw\n0,0,0,0,0,0,0,1\n1,0,0,0,0,0.6,0,0.8\n", None),
        ("t,qx,qy,qz,qw\n0,0,0,0,1\n1,0,0,0.6,0.8\n", "z"),
        ("# timestamp qx qy qz qw\n0 0 0 0 1\n1 0 0 0.6 0.8\n", None),
    ],
)
def test_a_wand_may_only_turn(file, text, up):
    wand = read_wand(file(text), up=up)
    assert (wand.times.tolist(), wand.positions.any(), wand.notes) == ([0, 1], False, ())
    np.testing.assert_allclose(wand.orientations, [(0, 0, 0, 1), (0, 0.6, 0, 0.8)])


def test_a_turning_wand_on_a_coarse_clock_keeps_every_sample(file):
    rows = (f"{n // 10},0,{np.sin(n / 50)},0,{np.cos(n / 50)}" for n in range(50))
    wand = read_wand(file("\n".join(["t,qx,qy,qz,qw", *rows])))
    np.testing.assert_allclose(wand.times, np.arange(50) / 10)


def test_a_path_needs_positions(file):
    with pytest.raises(PurrformError, match="no positions"):
        read_curve(file("t,qx,qy,qz,qw\n0,0,0,0,1\n1,0,0.6,0,0.8\n"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("t,qx,qy,qz\n0,0,0,0\n1,0,1,0\n", "no qw column"),
        ("t,qx,qy,qz,qw\n0,0,0,0,9\n1,0,0,0,0\n", "length near 1"),
        ("t,qx,qy,qz,qw\n0,0,0,0,\n1,0,1,0,\n", "'qw' holds no numbers"),
    ],
)
def test_a_wand_with_nothing_to_use_is_refused(file, text, message):
    with pytest.raises(PurrformError, match=message):
        read_wand(file(text))


@pytest.mark.parametrize("extra", ["yaw", "qx"])
def test_a_rotation_that_cannot_be_used_is_told(file, extra):
    wand = read_wand(file(f"t,x,y,{extra}\n0,0,0,0\n1,1,2,0.5\n"))
    assert wand.positions[1].tolist() == [1, 0, -2]
    assert "rotation was not used" in wand.notes[0]
