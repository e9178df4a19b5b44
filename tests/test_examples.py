import re
import runpy
import sys
from pathlib import Path

ROOT = Path(__file__).parent.parent


def test_the_first_example_writes_a_glb(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["first_take.py", str(tmp_path / "cat.glb")])
    runpy.run_path(str(ROOT / "examples" / "first_take.py"), run_name="__main__")
    assert capsys.readouterr().out.count("jump") == 3
    assert (tmp_path / "cat.glb").read_bytes()[:4] == b"glTF"


def test_the_readmes_python_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec("\n".join(re.findall(r"```python\n(.*?)```", (ROOT / "README.md").read_text(), re.S)), {})
    assert (tmp_path / "cat.glb").exists()
