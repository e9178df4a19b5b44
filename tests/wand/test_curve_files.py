import contextlib

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from purrform.errors import PurrformError
from purrform.files import text
from purrform.geometry import quaternions
from purrform.wand.curve_file import read_curve

SEEDED = settings(
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=200,
    suppress_health_check=list(HealthCheck),
)
TIMES = [0, 0.5, 1]
POINTS = [(0, 1, 0), (0.25, 1, -1.5), (0.5, 1, -3)]


@pytest.fixture
def read(tmp_path):
    def call(content, **options):
        path = tmp_path / "curve.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_curve(path, **options)

    return call


@pytest.mark.parametrize(
    "content",
    [
        "t,x,y,z\n0,0,1,0\n.5,.25,1,-1.5\n1,.5,1,-3",
        "sep=;\nZeit;X;Y;Z;\n0;0;1;0;\n0,5;0,25;1;-1,5;\n1;0,5;1;-3;\n;;;;\n",
        '"time","x","y","z"\n"0","0","1","0"\n"0,5","0,25","1","-1,5"\n"1","0,5","1","-3"\n',
        'Log of time, x, y\n\nfps,2\nt,x,y,z\n0,0,1,0\n# a "remark\n.5,.25,1,-1.5\n1,.5,1,-3\n',
        'time_ms,x [cm],y (mm),z_m\n0,0,"1,000",0\n500,25,"1,000",-1.5\n"1,000",50,1000,-3\n',
        "Time in ms;x;y;z (cm)\n0;0;100;0\n500;25,0;100;-150\n1.000;50;100;-300\n",
        "t,x,y,z\nms,[cm],cm,cm\n0,0,100,0\n500,25,100,-150\n1000,50,100,-300\n",
        "t,x,y,z\n0 ms,0cm,1 m,0 cm\n500 ms,25cm,1 m,-150 cm\n1000 ms,50cm,1 m,-300 cm",
        "t,x,y,z\n0,0,1,0\n5e-1,+.25,\uff11,\u22121.5\n1,.5,1,(3)\n",
        "time [s]  x [m]  y [m]  z [m]\n0  0 1 0\n.5 .25 1 -1.5\n 1 .5 1 -3\n",
        "# columns: time x y z\n0 0 1 0\n.5 .25 1 -1.5\n1 .5 1 -3\n",
        "// time x y z speed\n0 0 1 0 9\n.5 .25 1 -1.5 9\n1 .5 1 -3 9\n",
        ",velX,posX,posY,posZ,timeStamp\n0,9,0,1,0,0\n1,9,.25,1,-1.5,.5\n2,9,.5,1,-3,1\n",
        't,x,y,z,note\n0,0,1,0,"a,\nb"\n.5,.25,1,-1.5,c, d\n1,.5,1,-3\n',
        "# time tx ty tz qx qy qz qw\n7 0 0 1 0 0 0 1\n7.5 .25 1.5 1 0 0 0 1\n8 .5 3 1 0 0 0 1",
        "7 0 0 1 0 0 0 1\n7.5 .25 1.5 1 0 0 0 1\n8 .5 3 1 0 0 0 1\n",
    ],
)
def test_spellings_of_one_curve(read, content):
    curve = read(content)
    np.testing.assert_allclose(curve.times, TIMES)
    np.testing.assert_allclose(curve.positions, POINTS)
    assert curve.notes == ()


@SEEDED
@given(
    seed=st.integers(0, 99),
    order=st.permutations(range(5)),
    dialect=st.sampled_from([",.", ";,", ";.", "\t.", "\t,", " .", " ,", "|."]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252"]),
    newline=st.sampled_from(["\n", "\r\n", "\r", "\n\n"]),
    case=st.sampled_from([str.lower, str.upper, str.title]),
    title=st.sampled_from(["", "Café walk, 2026", "# take 3"]),
    quote=st.sampled_from(["", '"']),
)
def test_any_dialect_reads_the_same(
    read, seed, order, dialect, encoding, newline, case, title, quote
):
    random, (delimiter, mark) = np.random.default_rng(seed), dialect
    values = np.c_[np.arange(8) / 8, random.normal(0, 30, (8, 4)).round(2)]
    rows = [[case(name) for name in ("time", "x_cm", "y_cm", "z_cm", "pressure")]]
    rows += [[str(value).replace(".", mark) for value in row] for row in values]
    lines = [delimiter.join(quote + row[n] + quote for n in order) for row in rows]
    curve = read(newline.join([title, *lines]).encode(encoding))
    np.testing.assert_allclose(curve.times, values[:, 0])
    np.testing.assert_allclose(curve.positions, values[:, 1:4] / 100)


@pytest.mark.parametrize(
    ("name", "stamps", "step"),
    [
        ("t", "1700000000.000000001|1700000000.100000002", 0.100000001),
        ("t", "1700000000000|1700000000125", 0.125),
        ("t", "1700000000000000|1700000000125001", 0.125001),
        ("t", "1700000000000000001|1700000000100000002", 0.100000001),
        ("time [µs]", "5|125005", 0.125),
        ("millis", "5|130", 0.125),
        ("time", "2026-12-31T23:59:59.900Z|2027-01-01T01:00:00.025+01:00", 0.125),
        ("time", "2026-03-04 13:00:00|2026-03-04 13:00:02", 2),
        ("date", "31/12/2026 11:59:59 PM|01/01/2027 12:00:01 AM", 2),
        ("time", "4 Mar 2026 13:00:01|4 Mar 2026 13:00:03", 2),
        ("time (mm:ss)", "09:59.5|10:00.25", 0.75),
        ("time", "46000.5|46000.5001", pytest.approx(8.64)),
    ],
)
def test_timestamps_keep_their_precision(read, name, stamps, step):
    first, second = stamps.split("|")
    curve = read(f"{name},x,y\n{first},0,0\n{second},1,1\n".encode("cp1252"))
    assert curve.times[0] == 0
    assert curve.times[1] == (
        pytest.approx(step, abs=1e-12) if type(step) in (int, float) else step
    )


def test_a_long_file_is_consistent_across_blocks(read):
    count = 5000
    rows = (f"{1700000000 * 10**9 + n * 10**7};{n / 8};0\n".replace(".", ",") for n in range(count))
    curve = read("time;x;y\n" + "".join(rows))
    np.testing.assert_allclose(curve.times, np.arange(count) / 100, atol=1e-12)
    np.testing.assert_array_equal(curve.positions[:, 0], np.arange(count) / 8)


def test_plan_views_scale_and_up(read):
    assert read("t,x,y\n0,0,0\n1,1,2", scale=2).positions[1].tolist() == [2, 0, -4]
    assert read("t,x,z\n0,0,0\n1,1,2").positions[1].tolist() == [1, 0, 2]
    assert read("t,x,y,z\n0,0,0,1\n1,1,9,1", up="Z").positions[1].tolist() == [1, 1, -9]
    assert "--up z" in read("t,x,y,z\n0,0,0,1\n1,1,9,1").notes[0]


@pytest.mark.parametrize(
    "header",
    [
        "#timestamp, p_RS_R_x [m], p_RS_R_y [m], p_RS_R_z [m], q_RS_w [], q_RS_x [], q_RS_y [], "
        "q_RS_z [], v_RS_R_x [m s^-1]\n",
        "#time(ns),px,py,pz,qw,qx,qy,qz,vx\n",
        "",
    ],
)
def test_euroc_is_z_up_with_w_first(read, header):
    half = np.sqrt(0.5)  # a quarter turn about the file's up axis
    rows = [f"{1403636580838555648 + n * 10**9},{n},2,3,{half},0,0,{half},7\n" for n in (0, 1)]
    curve = read(header + "".join(rows))
    assert curve.times.tolist() == [0, 1]
    assert curve.positions[1].tolist() == [1, 3, -2]
    turned = quaternions.rotate(curve.orientations[0], np.array([1.0, 0, 0]))
    np.testing.assert_allclose(turned, (0, 0, -1), atol=1e-9)


def test_blanks_and_stray_text_are_bridged_with_their_lines(read):
    rows = [f"{n},{n},0" for n in range(12)]
    rows[2], rows[3], rows[5] = "2,,0", "#N/A,NaN,inf", "t,x,y"
    curve = read("t,x,y\n" + "\n".join(rows) + "\nTotal,66,0")
    assert curve.times.tolist() == [0, 1, 4, 6, 7, 8, 9, 10, 11]
    assert "2 rows of text: line 7" in curve.notes[0]
    assert "2 samples (the first at line 4)" in curve.notes[1]


@pytest.mark.parametrize("error", ["#DIV/0!", "#NAME?", "#WERT!"])
def test_a_spreadsheets_error_in_the_first_column_is_no_comment(read, error):
    curve = read(f"t,x,y\n0,0,0\n#remark\n{error},1,0\n2,2,0\n")
    assert curve.notes == (f"Skipped 1 row of text: line 4 has {error!r} under 't'.",)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("\ufeff\n \n", "is empty"),
        ("t,x,y\n", "no rows"),
        ("t,x,y\n0,1,2\n", "only one point"),
        ("Dear cat,\nplease come home.\n", "no table of numbers"),
        ("t,x,y\n0,left,up\n1,right,down\n", "line 2 has 'left' under 'x'"),
        ("t,x,y\n0,1,\n1,2,\n", "column 'y' holds no numbers"),
        ("frame,x,y\n0,1,2\n1,2,3\n", "no time column"),
        ("0,1,2\n1,2,3\n", "no header"),
        ("t,x,x,y\n0,1,2,3\n1,2,3,4\n", "could be x"),
        ("t,x [furlong],y\n0,1,2\n1,2,3\n", "unit of 'x"),
        ("t,x,y\n0,0,0\n0,5,1,5,2\n", "line 3: this row has 5 values"),
        ('t,x,y\n0,"1,234",0\n1,"1,235",0\n', "decimals or thousands"),
        ('t,x,y,note\n0,0,0,"open\n' + "1,1,1,\n" * 20, "line 2: a cell here never ends"),
        ("t,x,y\n1.7E+09,0,0\n1.7E+09,1,1\n", "same time"),
        ("t,x,y\n0,0,0\n3601,1,1\n", "limit of one hour"),
        ("t,x,y\n0,0,0\n1,1e300,1\n", "limit of 100 km"),
        (bytes(range(256)) * 9, "not a text file"),
        (b"PK\x03\x04 sheet", "Save the curve as CSV"),
    ],
    ids=lambda value: ascii(value)[:24],
)
def test_unusable_files_are_refused_with_the_cause(read, content, message):
    with pytest.raises(PurrformError, match=message) as refusal:
        read(content)
    assert "curve.csv" in str(refusal.value)


def test_an_oversized_file_is_refused(tmp_path):
    with (tmp_path / "big.csv").open("wb") as file:
        file.truncate(text.MAX_BYTES + 1)
    with pytest.raises(PurrformError, match="200 MB"):
        read_curve(tmp_path / "big.csv")


CELLS = st.sampled_from(
    [
        *["0", "2.5", "-3", "1,5", "1e308", "-1e308", "nan", "", '"', "x", "#", "1:30", "1_0"],
        *["1700000000000", "2026-01-01T00:00:00", "5 cm", "ms", "(", "\u00b2", "\0"],
    ]
)


@SEEDED
@pytest.mark.filterwarnings("error")
@given(
    header=st.sampled_from(["t x y", "t x y z", "t x y z qx qy qz qw", "# t x y", ""]),
    rows=st.lists(
        st.lists(CELLS | st.integers(0, 50).map(str), min_size=2, max_size=8), max_size=8
    ),
    delimiter=st.sampled_from(",;\t "),
)
def test_any_jumble_gives_a_sound_curve_or_a_plain_error(read, header, rows, delimiter):
    width = len(header.strip("# ").split()) or 8
    lines = [header.split(), *((row * 4)[:width] for row in rows)]
    with contextlib.suppress(PurrformError):
        curve = read("\n".join(delimiter.join(line) for line in lines))
        assert curve.times[0] == 0
        assert (np.diff(curve.times) > 0).all()
        assert np.isfinite(curve.positions).all()
