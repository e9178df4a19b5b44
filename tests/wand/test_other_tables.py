"""Curves that are not simply seconds and metres: a Vicon's, pixels, waypoints and degrees."""

import numpy as np
import pytest

import purrform
from purrform import PurrformError, read_curve, read_wand
from purrform.geometry import quaternions


@pytest.fixture
def write(tmp_path):
    def call(*lines, name="curve.csv"):
        (tmp_path / name).write_text("\r\n".join(lines), newline="")
        return tmp_path / name

    return call


def section(title, subjects, header, units, cells, frames=601, rate=100):
    rows = (f"{n + 1},0,{cells.format(x=8 * n)}" for n in range(frames))
    return [title, str(rate), f",,{subjects}", f"Frame,Sub Frame,{header}", f",,{units}", *rows, ""]


ANGLES = "RX,RY,RZ,TX,TY,TZ"
OBJECT = section(
    "Objects", "Wand:Wand,,,,,", ANGLES, "rad,rad,rad,mm,mm,mm", "0,0,1.5707963,{x},500,1100"
)
MARKER = section("Trajectories", "Wand:Tip,,", "X,Y,Z", "mm,mm,mm", "{x},500,1100")
FORCES = section("Devices", "Plate,,", "Fx,Fy,Fz", "N,N,N", "1.5,2.5,3.5", frames=9000, rate=1000)
TURNING = [
    OBJECT,
    section("Segments", "A:B,,,,,", ANGLES, "deg,deg,deg,mm,mm,mm", "0,0,90,{x},500,1100"),
    section("Objects", "A", "RX,RY,RZ,RW,TX,TY,TZ", ",,,,mm,mm,mm", "0,0,.7,.7,{x},500,1100"),
]


@pytest.mark.parametrize(
    "lines",
    [
        *TURNING,
        MARKER,
        FORCES + MARKER + FORCES,
        [line.replace(",", "\t") for line in OBJECT],
        [line.replace(",", ";").replace(".", ",") + ";;" for line in OBJECT],
        section("Trajectories", "A", "X,Y,Z,X',Y',Z'", "mm,mm,mm,,,", "{x},500,1100,800,0,0"),
    ],
)
def test_a_vicons_export_is_frames_at_a_rate_in_millimetres_with_z_up(write, lines):
    curve = read_curve(write(*lines))
    assert (len(curve.times), curve.times[-1], curve.notes) == (601, pytest.approx(6), ())
    np.testing.assert_allclose(curve.positions[[0, -1]], [(0, 1.1, -0.5), (4.8, 1.1, -0.5)])


@pytest.mark.parametrize("lines", TURNING)
def test_a_vicons_rotation_turns_the_wand(write, lines):
    wand = read_wand(write(*lines))
    turned = quaternions.rotate(wand.orientations[0], np.array([1.0, 0, 0]))
    np.testing.assert_allclose(turned, (0, 0, -1), atol=1e-6)
    assert ("helical" in " ".join(wand.notes)) is ("RW" not in lines[3])


def test_a_hidden_marker_is_bridged_and_named_by_its_line_in_the_whole_file(write):
    lines = [*FORCES, *MARKER]
    lines[-3] = "600,0,,,"
    assert f"1 sample (at line {len(lines) - 2})" in read_curve(write(*lines)).notes[0]


def test_several_things_in_a_vicons_export_are_named(write):
    both = section("Trajectories", "A:Tip,,,B:Hat,,", "X,Y,Z,X,Y,Z", "mm," * 6, "{x},0,0,1,{x},3")
    with pytest.raises(PurrformError, match=r"tracks 2 things \(A:Tip, B:Hat\)"):
        read_curve(write(*both))


@pytest.mark.parametrize("title", ["fps,25", "# recorded at 25 Hz", "Frame rate: 25.0"])
def test_frames_are_timed_by_a_rate_above_the_header(write, title):
    assert read_curve(write(title, "frame,x,y", "10,0,0", "60,1,1")).times[-1] == 2


@pytest.mark.parametrize("delimiter", [";", "\t", "|"])
def test_points_between_thousands_are_not_decimals(write, delimiter):
    rows = [(250 * n, 1000 + 130 * n, 5 * n) for n in range(16)]
    lines = (delimiter.join(f"{value:,}".replace(",", ".") for value in row) for row in rows)
    curve = read_curve(write(delimiter.join(["time_ms", "x [mm]", "y [mm]"]), *lines))
    assert (curve.times[-1], curve.positions[-1, 0]) == pytest.approx((3.75, 2.95))
    assert curve.notes == ("Read 1.000 as 1000.",)


def test_a_mark_that_could_be_either_is_asked_about_unless_a_later_row_shows_it(write):
    rows = [f"{n};1.{n % 1000:03};2.500" for n in range(2100)]
    with pytest.raises(PurrformError, match=r"point in numbers like '1\.000' could mark"):
        read_curve(write("t;x;y", *rows[:50]))
    assert read_curve(write("t;x;y", *rows, "2100;1.1;2.5")).positions[0, 0] == 1
    assert read_curve(write("t,x,y", "0,1.000,2.500", "1,1.250,2.500")).positions[1, 0] == 1.25


SCREEN = [f"{n / 10},{100 + 20 * n},{100 + 10 * n}" for n in range(31)]  # right and down


@pytest.mark.parametrize("wild", [False, True])
def test_pixels_are_fitted_to_a_room_as_seen_on_a_screen(write, wild):
    curve = read_curve(write("t,x [px],y [px]", *SCREEN, *["3.1,90000,0"] * wild))
    np.testing.assert_allclose(curve.positions[[0, -1]], [(-2, 0, -1), (2, 0, 1)], atol=1e-9)
    assert "pixels, so they were fitted into 4 m" in curve.notes[-1]


def test_a_scale_sizes_pixels_without_mirroring_them(write):
    scaled = read_curve(write("t,x_px,y_px", *SCREEN), scale=0.01)
    assert (scaled.positions[-1].tolist(), scaled.notes) == ([7, 0, 4], ())
    negated = ["{},{},-{}".format(*row.split(",")) for row in SCREEN]
    assert read_curve(write("t,x_px,y_px", *negated), scale=0.01).positions[-1, 2] == 4
    assert np.ptp(read_wand(write("t,x_px,y_px", *SCREEN)).positions) == pytest.approx(0.5)


@pytest.mark.parametrize("header", ["x,y,", "X (m),Y (m),name"])
def test_points_with_no_time_are_walked(write, header):
    curve = read_curve(write(header, "0,0,door", "0,2,sofa", "0,2,", "2,2,bowl"))
    assert curve.positions.tolist() == [[0, 0, 0], [0, 0, -2], [2, 0, -2]]
    assert curve.times.tolist() == [0, 5, 10]
    assert "waypoints" in curve.notes[0]
    planned = purrform.plan(purrform.Take().with_path(curve))
    assert {span.name for span in planned.gaits} == {"stand", "walk"}


def test_a_column_that_may_be_the_time_is_asked_about_but_a_counter_is_not(write):
    with pytest.raises(PurrformError, match="no time column, unless it is 'czas'"):
        read_curve(write("czas,x,y", "0,0,0", "0.5,1,0", "1.5,2,0"))
    assert read_curve(write("id,x,y", "1,0,0", "2,1,0", "3,2,0")).times[-1] == 5
    with pytest.raises(PurrformError, match="acting needs one"):
        read_wand(write("x,y", "0,0", "1,1"))


@pytest.mark.parametrize(
    "lines",
    [
        ["time,longitude,latitude", "2025-06-04T08:00:00Z,20.0,10.0", "2025-06-04T08:00:09Z,20,10"],
        ["Lat;Lng;Ele", "51,5;-0,12;9", "51,6;-0,12;9"],
        ["t,x [deg],y [deg]", "0,20,10", "1,20,10.1"],
        ['<?xml version="1.0"?>', '<gpx version="1.1"><trkpt lat="51.5" lon="-0.12"/></gpx>'],
    ],
)
def test_places_on_the_globe_are_said_to_be_degrees(write, lines):
    with pytest.raises(PurrformError, match="degrees on the globe"):
        read_curve(write(*lines))
