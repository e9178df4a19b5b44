"""Whose clips an animal uses: choosing them, storing them, and keeping them through changes."""

import shutil

import numpy as np
import pytest
from fbx_files import Fbx
from mimes import bones_alone, mime
from purrs import FORMAT_6, FORMAT_7, unzipped
from scipy.spatial.transform import Rotation

import purrform
from purrform import PurrformError, load, load_rig
from purrform.batch.inputs import InputStore
from purrform.batch.jobs_file import read_jobs
from purrform.batch.make import make
from purrform.formats.gltf.nodes import local_trs, read_tree
from purrform.formats.gltf.reader import read_gltf
from purrform.rig.retarget.model_clips import animation_names, model_clip

STILL = purrform.curve_from_points([0, 1], [[0, 0], [0, 0]])


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return mime(tmp_path_factory.mktemp("mime"))


@pytest.fixture(scope="module")
def own(model):
    return load_rig(model, clips_from=model)


def models_in(path):
    return sorted(name for name in unzipped(path) if name.endswith(".glb"))


def test_a_model_is_its_own_donor_under_any_name_and_is_stored_once(model, own, tmp_path):
    copy = shutil.copy(model, tmp_path / "copy.glb")
    for rig in (own, load_rig(model, clips_from="own"), load_rig(model, clips_from=copy)):
        assert rig.donor is rig
    purrform.save(purrform.Take(own), tmp_path / "a.purr")
    assert models_in(tmp_path / "a.purr") == ["rig.glb"]
    rig = load(tmp_path / "a.purr").rig
    assert rig.donor is rig


def test_a_model_with_no_clips_is_refused(model):
    with pytest.raises(PurrformError, match=r"no animations in .*stick\.glb"):
        load_rig(model, clips_from=model.with_name("stick.glb"))


def test_the_donor_is_never_written_over(model):
    with pytest.raises(PurrformError, match="is also an input"):
        purrform.animate(STILL, model, clips_from=model)
    plan = purrform.plan(purrform.Take(load_rig(clips_from=model)).with_path(STILL))
    with pytest.raises(PurrformError, match="is also an input"):
        purrform.write(plan, model)


def test_bones_alone_in_another_unit_give_the_same_clip_and_are_stored(model, own, tmp_path):
    rig = load_rig(model, clips_from=bones_alone(model, "cat@Tumble.glb", 2, unit=0.01))
    purrform.save(purrform.Take(rig), tmp_path / "a.purr")
    assert models_in(tmp_path / "a.purr") == ["animations.glb", "rig.glb"]
    for donor in (rig.donor, load(tmp_path / "a.purr").rig.donor):
        assert animation_names(donor) == ("Tumble",)
        found, wanted = model_clip(donor, 0).world()[0], model_clip(own, 2).world()[0]
        assert found == pytest.approx(wanted, abs=1e-4)


@pytest.mark.parametrize("prefix", ["", "other_"])
def test_an_fbx_of_bones_alone_is_matched_by_name(model, own, tmp_path, prefix):
    document, fbx, made = read_gltf(model), Fbx(UnitScaleFactor=1.0), {None: None}
    for node, parent in read_tree(document).parents.items():
        place, turn, _ = local_trs(spec := document.json["nodes"][node])
        angles = Rotation.from_quat(turn).as_euler("xyz", degrees=True)
        channels = {"LclTranslation": 100 * place, "LclRotation": angles}
        made[node] = fbx.model(prefix + spec["name"], made[parent], **channels)
    pelvis = own.binding.nodes[own.anatomy.spine[0]]
    height = 100 * local_trs(document.json["nodes"][pelvis])[0][1]
    fbx.take("Hop", {(made[pelvis], "Lcl Translation", "Y"): [height, height + 5, height]})
    fbx.save(tmp_path / "hop.fbx")
    if prefix:
        with pytest.raises(PurrformError, match="its bones must have the names of the animal's"):
            load_rig(model, clips_from=tmp_path / "hop.fbx")
    else:
        places = model_clip(load_rig(model, clips_from=tmp_path / "hop.fbx").donor, 0).world()[0]
        assert np.ptp(places[:, own.anatomy.head], axis=0) == pytest.approx((0, 0.05, 0), abs=1e-3)


def test_the_format_7_fixture_keeps_its_donor():
    take = load(FORMAT_7)
    assert (take.rig.source.model, take.attachments) == (None, ())
    assert animation_names(take.rig.donor)[:2] == ("Idle_2", "Attack")
    assert load(FORMAT_6).rig.donor is None


def test_borrowed_clips_outlast_a_change_of_size_species_or_animal(model, tmp_path):
    def after(source, **changes):
        purrform.animate(source, tmp_path / "b.purr", **changes)
        return load(tmp_path / "b.purr").rig

    assert after(FORMAT_7, height=0.4, preset="dog").donor.source.name == "mime.glb"
    assert after(FORMAT_7, rig=model.with_name("stick.glb")).donor.source.name == "mime.glb"
    assert after(FORMAT_7, clips_from="none").donor is None
    assert after(FORMAT_7, rig=model).source.clips_from == "own"


def test_a_job_sends_its_donor_with_it(model, tmp_path):
    shutil.copy(model, tmp_path / "mime.glb")
    text = 'rigs = {clips_from = "mime.glb"}\ncurves = "sample:jump"\nformats = "purr"'
    (tmp_path / "jobs.toml").write_text(text)
    store = InputStore()
    job = read_jobs(tmp_path / "jobs.toml")[1][0].sealed(store.key)
    for key in job.inputs:
        (tmp_path / key).parent.mkdir()
        (tmp_path / key).write_bytes(store.content(key))
    make(job, tmp_path, tmp_path / "out.purr")
    assert models_in(tmp_path / "out.purr") == ["donor.glb"]
