import re
import runpy
import sys
from pathlib import Path

import av
import numpy as np
import pytest
from measures import Measured

import purrform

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


@pytest.fixture
def task(tmp_path, monkeypatch):
    """Run one of the five tasks, writing a take's GLB in place of its slow video."""

    def run(name):
        monkeypatch.syspath_prepend(ROOT / "examples")
        monkeypatch.setattr(sys, "argv", [name, str(tmp_path / "task.glb")])
        plan = runpy.run_path(str(ROOT / "examples" / f"{name}.py"))["plan"]
        assert (tmp_path / "task.glb").exists()
        return plan

    return run


def activities(plan):
    return [span.name for span in plan.gaits]


def test_the_gaits_task_has_all_three_and_a_rest(task):
    assert {"walk", "trot", "gallop", "sit"} <= set(activities(task("task_1_gaits")))


def test_the_jump_task_jumps_its_w_and_its_platform(task):
    plan = task("task_2_jump")
    assert activities(plan).count("jump") == 3
    assert Measured(plan).faults() == {}


def test_the_happy_task_keeps_its_footing(task):
    assert Measured(task("task_3_happy")).faults() == {}


def test_the_bird_task_hits_it_with_each_front_paw_and_can_be_filmed(task, tmp_path):
    plan = task("task_4_bird")
    assert {"LF", "RF"} <= {hit.part for hit in plan.hits() if hit.speed > 0.5}
    purrform.write(plan, tmp_path / "bird.mp4", fps=10, size=(160, 90), span=(6, 7))
    with av.open(tmp_path / "bird.mp4") as video:
        assert len(list(video.decode())) == 10


def test_the_hind_legs_task_swipes_over_its_head(task):
    seen = Measured(task("task_5_hind_legs"), planted=(0, 2))
    assert seen.faults() == {}
    for sole in seen.soles[1::2]:
        top = np.argmax(sole[:, 0, 1])
        assert sole[top, 0, 1] > seen.points[top, seen.anatomy.head, 1] > 0.4
