import pytest
from doodles import saved
from PIL import Image


def test_a_character_fills_the_cell_that_was_asked_for(command, tmp_path):
    code, out, _ = command("sprites", "--character", "Vampire", "--cell", "24x40", "-o", "out")
    assert (code, "saves" in out, "preview.html" in out) == (0, True, True)
    with Image.open(tmp_path / "out/poses/04.png") as pose:
        assert (pose.size, pose.mode) == ((24, 40), "RGBA")


def test_clips_may_follow_one_flag_or_several(command, tmp_path):
    words = "--clip walk sit --clip stop --pitch 45 --fps 2 --cell 24 -o out"
    assert command("sprites", *words.split())[0] == 0
    assert {gif.stem for gif in tmp_path.glob("out/*.gif")} == {"walk-loop", "sit", "stop"}


def test_drawings_are_read_with_notes(command, tmp_path):
    saved(tmp_path / "mine", "Pose {n}.PNG", 1)
    code, _, errors = command("sprites", "--poses", "mine", "-o", "out")
    assert (code, "1 to 12 are poses 0 to 11" in errors) == (0, True)


def test_the_template_never_replaces_a_drawing(command, tmp_path):
    for _ in range(2):
        assert command("sprites", "--template", "-o", "blank")[0] == 0
    Image.new("RGB", (9, 9)).save(tmp_path / "blank/template.png")
    code, _, errors = command("sprites", "--template", "-o", "blank/template.png")
    assert (code, "may have been drawn on" in errors) == (2, True)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--character cowgril", "Did you mean cowgirl?"),
        ("--character cat --rig wolf.glb", "Give only one"),
        ("--character cowgirl --directions 4", "--directions does not apply to the cowgirl"),
        ("--poses mine --frames 8", "--frames does not apply to --poses"),
        ("--character vampire --pitch 0", "--pitch does not apply to the vampire"),
        ("--poses mine --clip sit", "--clip does not apply to --poses"),
        ("--height 0.3", "--height applies only"),
        ("--template --no-cues", "--no-cues does not apply"),
        ("--cell big", "--cell cannot be 'big'"),
        ("--cell 9000", "8,192"),
        ("--poses absent", "absent: there is no such file"),
        ("--rig absent.glb", "absent.glb"),
    ],
)
def test_bad_input_writes_nothing(command, tmp_path, words, message):
    code, out, errors = command("sprites", *words.split(), "-o", "deep/out")
    assert (code, out, list(tmp_path.iterdir())) == (2, "", [])
    assert message in errors
