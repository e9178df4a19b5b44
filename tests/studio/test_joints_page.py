"""A mesh with no skeleton, as a person drops it and adjusts its joints in the browser."""

import numpy as np
import pytest
from beasts import beast
from hands import Person
from playwright.sync_api import expect
from stripped import stripped
from widgets import DROP, QUICK, covered, middle

import purrform
from purrform.formats.gltf.writer import glb_pieces


def joints(me):
    fitted = me.latest["animal"]["fitted"]
    return {joint["label"]: np.array(joint["position"]) for joint in fitted["joints"]}


def pull(me, label, shift):
    start = np.array(middle(me.button(label)))
    me.page.mouse.move(*start)
    me.page.mouse.down()
    me.page.mouse.move(*(start + shift), steps=2)
    me.page.mouse.up()
    return start + shift


def test_a_dropped_mesh_has_its_joints_dragged_and_is_bound_again(
    studio, new_page, page_errors, tmp_path
):
    def shifts_by(act):
        """How far each joint moves, of those that do, once the skin has been bound again."""
        before = joints(me)
        me.changes(act)
        expect(page.get_by_role("progressbar")).to_have_count(0)
        shifts = {label: place - before[label] for label, place in joints(me).items()}
        return {label: shift for label, shift in shifts.items() if abs(shift).max() > 1e-5}

    me = Person(page := new_page(**QUICK, viewport={"width": 800, "height": 600})).visit(studio.url)
    mesh = stripped(purrform.load_rig(beast(tmp_path, "horse").path)).document()
    me.changes(lambda: me.stage.evaluate(DROP, ["horse.glb", list(b"".join(glb_pieces(mesh)))]))
    assert "rigging" in me.latest
    expect(me.button("Adjust joints")).to_be_visible()
    expect(me.button("Find again")).to_have_count(0)
    assert covered(page, ".stage :is(button, input)") == []
    me.button("Adjust joints").click()
    page.mouse.move(*middle(me.button("Left knee")))
    expect(page.get_by_text("Left knee")).to_be_visible()
    fitted, target = joints(me), np.add(middle(me.button("Left knee")), (5, -12))

    shifts = shifts_by(lambda: pull(me, "Left knee", (5, -12)))
    assert middle(me.button("Left knee")) == pytest.approx(target, abs=1)
    assert shifts.keys() == {"Left knee", "Right knee"}
    assert shifts["Left knee"][1:] == pytest.approx(shifts["Right knee"][1:], abs=1e-5)

    pull(me, "Chest", (0, -170))
    expect(page.get_by_role("alert")).to_contain_text("The chest is outside the animal")
    assert "400" in page_errors.pop()
    assert covered(page, ".panel :is(button, input)") == []
    page.keyboard.press("Control+z")  # which takes back the refused move, and nothing else
    expect(page.get_by_role("alert")).to_have_count(0)
    assert me.state["undo"] == "Move joints"

    me.button("Front").click()
    page.get_by_label("Mirror left and right").uncheck()
    shifts = shifts_by(lambda: me.button("Left elbow").press("ArrowRight"))
    assert shifts.keys() == {"Left elbow"}
    assert shifts["Left elbow"][0] > 1e-3 > abs(shifts["Left elbow"][1:]).max()

    shifts_by(me.button("Reset joints").click)
    np.testing.assert_allclose([*joints(me).values()], [*fitted.values()], atol=1e-5)
    page.keyboard.press("Escape")
    with page.expect_download() as download:
        me.button("Save rigged").click()
    assert download.value.suggested_filename == "horse rigged.glb"
    download.value.save_as(tmp_path / "rigged.glb")
    assert "skins" in purrform.load_rig(tmp_path / "rigged.glb").source.model.json
    with me.page.expect_download() as download:
        me.button("FBX").click()
    assert download.value.suggested_filename == "horse rigged.fbx"
    assert download.value.path().read_bytes().startswith(b"Kaydara FBX Binary")
