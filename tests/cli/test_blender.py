"""The add-on's zip, and what the add-on needs of the command. tools/addon_check.py runs Blender."""

import ast
import importlib.util
import json
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import numpy as np
import pytest
from readers import Player

import purrform
from purrform.cli.console import progress_bar
from purrform.formats.gltf.reader import read_gltf
from purrform.formats.gltf.writer import write_document
from purrform.locomotion.style import STYLES
from purrform.rig.loader import CAT
from purrform.species.catalogue import species_names


@pytest.fixture(scope="module")
def addon(tmp_path_factory):
    folder = tmp_path_factory.mktemp("addon")
    command = [sys.executable, "-m", "purrform", "blender", "-o", "my add-on.zip"]
    subprocess.run(command, cwd=folder, check=True)
    with zipfile.ZipFile(folder / "my add-on.zip") as archive:
        archive.extractall(folder / "files")
    return folder / "files"


def test_the_zip_is_a_whole_extension_that_needs_only_blender(addon):
    manifest = tomllib.loads((addon / "blender_manifest.toml").read_text())
    assert (manifest["id"], manifest["blender_version_min"]) == ("purrform", "4.2.0")
    assert manifest["version"] == json.loads((addon / "installation.json").read_text())["version"]
    own, outside = {"__init__"}, set()
    for node in (n for file in addon.glob("*.py") for n in ast.walk(ast.parse(file.read_bytes()))):
        if isinstance(node, ast.ImportFrom) and node.level:
            own |= {node.module} if node.module else {each.name for each in node.names}
        elif isinstance(node, ast.ImportFrom | ast.Import):
            outside.add(getattr(node, "module", node.names[0].name).split(".")[0])
    assert own == {file.stem for file in addon.glob("*.py")}
    assert outside - sys.stdlib_module_names == {"bmesh", "bpy", "mathutils", "numpy"}


def test_the_zip_calls_this_installation_from_any_folder(addon, tmp_path, monkeypatch):
    written = json.loads((addon / "installation.json").read_text())
    monkeypatch.delenv("PYTHONPATH", raising=False)
    for name, value in {**written.get("environment", {}), "PURRFORM_TAKES": str(tmp_path)}.items():
        monkeypatch.setenv(name, value)
    (tmp_path / "purrform.py").write_text("raise SystemExit('not the installation')")
    answer = json.loads(
        subprocess.check_output([*written["command"], "blender", "--json"], cwd=tmp_path)
    )
    assert answer["species"] == written["species"] == list(species_names())
    assert answer["styles"] == written["styles"] == list(STYLES)
    assert Path(answer["takes"]) == tmp_path


def test_only_a_zip_is_written(tmp_path):
    (scene := tmp_path / "scene.blend").write_text("mine")
    with pytest.raises(purrform.PurrformError, match=r"must end in \.zip"):
        purrform.write_addon(scene)
    assert scene.read_text() == "mine"


def test_a_program_can_have_progress_as_lines(monkeypatch, capsys):
    monkeypatch.setenv("PURRFORM_PROGRESS", "lines")
    with progress_bar("Rigging") as report:
        for done in range(1001):
            report(done, 1000)
    lines = capsys.readouterr().err.splitlines()
    assert lines == [f"Progress: Rigging {done}/1000" for done in range(0, 1001, 10)]


def test_a_model_of_true_size_keeps_it_as_any_species(tmp_path):
    document = read_gltf(CAT)
    document.json["extras"]["purrform"]["true_size"] = True
    write_document(document, tmp_path / "cat.glb")
    kept = purrform.load_rig(tmp_path / "cat.glb", preset="horse")
    assert kept.hip_height == pytest.approx(purrform.load_rig().hip_height)
    assert purrform.load_rig(CAT, preset="horse").hip_height > 2 * kept.hip_height


def test_the_add_on_reads_a_take_as_a_player_does(addon, tmp_path):
    spec = importlib.util.spec_from_file_location("glb", addon / "glb.py")
    spec.loader.exec_module(glb := importlib.util.module_from_spec(spec))
    curve = purrform.curve_from_points([0, 1], [(0, 0), (0.5, 0.5)])
    purrform.animate(curve, tmp_path / "take.glb", fps=5, height=0.4)
    reader, player = glb.Reader(tmp_path / "take.glb"), Player(tmp_path / "take.glb")
    worlds = dict(reader.worlds(reader.tracks(reader.json["animations"][0])))
    found = np.stack([worlds[node] for node in range(len(reader.nodes))], axis=1)
    np.testing.assert_allclose(found, player.matrices(player.times), atol=1e-6)
