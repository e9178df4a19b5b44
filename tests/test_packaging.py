"""The package, installed as a user would install it, works away from the checkout."""

import os
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest
from readers import Player

ROOT = Path(__file__).resolve().parent.parent
UV = os.environ.get("UV") or shutil.which("uv")

pytestmark = pytest.mark.skipif(
    not (UV and (ROOT / ".git").exists()), reason="needs uv and a git checkout"
)


def run(*command, cwd):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout


def install(source, folder):
    """Install into a new environment, with only the declared dependencies. Gives the command."""
    pins = folder / "pins.txt"  # the versions in use here, which are in uv's cache already
    pins.write_text(
        run(UV, "pip", "freeze", "-p", sys.executable, "--exclude-editable", cwd=folder)
    )
    run(UV, "venv", "-p", sys.executable, "env", cwd=folder)
    run(UV, "pip", "install", "-p", "env", "-c", pins, source, cwd=folder)
    return folder / "env" / ("Scripts" if os.name == "nt" else "bin") / "purrform"


def test_a_wheel_built_from_the_sdist_animates_and_draws(tmp_path):
    run(UV, "build", "--out-dir", tmp_path, ROOT, cwd=tmp_path)
    with tarfile.open(next(tmp_path.glob("*.tar.gz"))) as sdist:
        parts = {part for name in sdist.getnames() for part in name.split("/")}
    assert "LICENSE" in parts
    assert not parts & {"node_modules", "uv.lock", "__pycache__", ".venv"}

    purrform = install(next(tmp_path.glob("*.whl")), tmp_path)
    run(purrform, "animate", "sample:jump", "-o", "cat.glb", cwd=tmp_path)
    assert Player(tmp_path / "cat.glb").times[-1] >= 7
    run(
        purrform,
        "animate",
        "sample:jump",
        "-o",
        "cat.gif",
        "--size",
        "96x64",
        "--fps",
        "2",
        cwd=tmp_path,
    )
    assert (tmp_path / "cat.gif").read_bytes().startswith(b"GIF")


def test_an_install_from_a_git_url_animates(tmp_path):
    purrform = install(f"git+{ROOT.as_uri()}", tmp_path)
    run(purrform, "animate", "sample:tour", "-o", "cat.bvh", cwd=tmp_path)
    assert (tmp_path / "cat.bvh").read_text().startswith("HIERARCHY")
