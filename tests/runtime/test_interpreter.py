"""On a first run, kernels run as plain Python, and give just what their machine code would."""

import ast
import importlib
import math
import os
import pkgutil
import runpy
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import purrform
from purrform.playback import compiler
from purrform.playback.precompile import compile_everything
from purrform.runtime import jit
from purrform.runtime.interpreter import interpreting

PACKAGE = Path(purrform.__file__).parent
MARKS = {"kernel", "searching", "strided", "routine", "inlined"}
ACTED_WALK = """
import numpy as np
import purrform

walk = purrform.curve_from_points([0, 1, 2], [[0, 0], [0.3, 0.4], [1.2, 0.6]])
take = purrform.Take(stage=purrform.Stage.playroom()).with_path(walk, jumps=[purrform.Jump(1.2)])
motion = purrform.plan(take.with_layer("head-aim", walk)).pose(np.linspace(0, 2.5, 40))
bits = (motion.rotations.tobytes() + motion.shifts.tobytes()).hex()
"""


def _roots(values):
    for index in range(len(values)):
        values[index] = math.sqrt(values[index])


@pytest.fixture
def roots(tmp_path, monkeypatch):
    """A kernel with an empty cache. Gives its result, and whether it has been compiled."""
    monkeypatch.setattr(jit, "cache_folder", lambda: tmp_path)
    kernel = jit.kernel(_roots)

    def run(values):
        values = np.array(values, float)
        kernel(values)
        return values.tolist(), any(tmp_path.iterdir())

    return run


def test_it_is_plain_python_only_while_another_process_is_compiling(roots):
    working = [True]
    with interpreting(lambda: bool(working)):
        assert roots([4, 9]) == ([2, 3], False)
        working.clear()
        assert roots([4, 9]) == ([2, 3], True)


def test_a_large_call_is_compiled_at_once(roots):
    with interpreting(lambda: True):
        assert roots(np.full(1_000_001, 4)) == ([2] * 1_000_001, True)


def test_where_python_raises_the_machine_code_starts_from_the_same_values(roots):
    with interpreting(lambda: True):
        found, is_compiled = roots([16, -1, 9])
    np.testing.assert_array_equal(found, [4, np.nan, 3])
    assert is_compiled


def test_a_take_has_the_same_bits_either_way(tmp_path):
    (script := tmp_path / "walk.py").write_text(ACTED_WALK + "print(bits)")
    plain = subprocess.run(
        [sys.executable, script],
        env=os.environ | {"NUMBA_DISABLE_JIT": "1"},
        capture_output=True,
        text=True,
        check=True,
    )
    is_same = plain.stdout.strip() == runpy.run_path(str(script))["bits"]
    assert is_same


def _compiled_code():
    for file in PACKAGE.rglob("*.py"):
        for function in ast.parse(file.read_text(encoding="utf-8")).body:
            marks = {ast.unparse(each) for each in getattr(function, "decorator_list", ())}
            if {mark.partition("(")[0] for mark in marks} & MARKS:
                yield from ((function.name, node) for node in ast.walk(function))


def test_no_kernel_uses_what_python_and_numba_round_apart():
    def is_unsafe(node):
        if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Pow):
            return isinstance(node.right, ast.Constant)
        called = ast.unparse(node.func) if isinstance(node, ast.Call) else ""
        return called.endswith((".hypot", ".sum", ".mean")) or called == "sum"

    code = list(_compiled_code())
    assert "solve_leg" in dict(code)
    assert {name for name, node in code if is_unsafe(node)} == set()


def test_the_background_compile_leaves_out_no_kernel():
    """One that it left out would be plain Python in every short command."""
    for module in pkgutil.walk_packages(purrform.__path__, "purrform."):
        source = Path(module.module_finder.find_spec(module.name).origin).read_text("utf-8")
        if any(f"\n@{mark}" in source for mark in MARKS):
            importlib.import_module(module.name)
    compile_everything()
    assert jit.is_compiled()


def test_with_no_cache_no_process_is_started(tmp_path, monkeypatch):
    (tmp_path / "cache").write_text("a file where the folder should be")
    monkeypatch.setattr(jit, "cache_folder", lambda: tmp_path / "cache")
    monkeypatch.setattr(compiler.subprocess, "Popen", lambda *_, **__: pytest.fail("wasted work"))
    started = []
    assert not compiler.Compiler(started.append).is_working()
    assert started == [False]
