"""A damaged, full or unwritable cache costs one more compile, and nothing else."""

import ast
import errno
import functools
import runpy
from pathlib import Path

import numpy as np
import pytest

from purrform.runtime import jit

PACKAGE = Path(jit.__file__).parent.parent
SOURCE = """
def total(values):
    found = {start}
    for value in values:
        found += value
    return found
"""
DAMAGE = {
    "emptied": lambda data: b"",
    "truncated": lambda data: data[: len(data) // 2],
    "garbage": lambda data: np.random.default_rng(0).bytes(len(data)),
    "zeros inside": lambda data: data[:900] + bytes(200) + data[1100:],
}


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setattr(jit, "cache_folder", lambda: tmp_path / "cache")
    return tmp_path / "cache"


@pytest.fixture
def compiles(tmp_path, cache):
    """Runs a kernel as a new process would, and says whether it had to be compiled."""

    def run(start=0.0):
        (source := tmp_path / "sums.py").write_text(SOURCE.format(start=start))
        kernel = jit._wrap(runpy.run_path(str(source), run_name="purrform.sums")["total"], None)
        assert kernel(np.arange(5.0)) == 10 + start
        return bool(kernel.stats.cache_misses)

    return run


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_file_is_compiled_again_once(cache, compiles, damage, monkeypatch):
    monkeypatch.setattr(jit, "_kernels", {"purrform.sums.total"})
    assert compiles()
    assert jit.is_compiled()
    for file in cache.iterdir():
        file.write_bytes(DAMAGE[damage](file.read_bytes()))
    assert not jit.is_compiled()
    assert [compiles(), compiles()] == [True, False]


def test_a_changed_kernel_is_compiled_again(compiles):
    assert [compiles(), compiles(), compiles(start=1.0)] == [True, False, True]


def test_a_full_disk_leaves_no_file_and_a_later_run_fills_the_cache(cache, compiles, monkeypatch):
    def fill(path, data):
        path.write_text("half")
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as full:
        full.setattr(Path, "write_bytes", fill)
        assert compiles()
    assert not list(cache.iterdir())
    assert [compiles(), compiles()] == [True, False]


def test_with_no_folder_nothing_is_kept_elsewhere(tmp_path, cache, compiles):
    cache.write_text("a file where the folder should be")
    assert [compiles(), compiles()] == [True, True]
    assert {path.name for path in tmp_path.rglob("*")} == {"cache", "sums.py"}


@functools.cache
def _baked_in(file, names=None):
    """The other files from which a file's kernels, or some of its names, take code or values."""
    defined, imported, wanted = {}, {}, set(names or ())
    for node in ast.parse(file.read_text(encoding="utf-8")).body:
        if isinstance(node, ast.ImportFrom) and node.module.startswith("purrform."):
            source = PACKAGE.parent / f"{node.module.replace('.', '/')}.py"
            imported |= {alias.name: source for alias in node.names}
        elif isinstance(node, ast.Assign):
            defined |= {name: [node.value] for name in _names(node.targets)}
        elif isinstance(node, ast.FunctionDef | ast.ClassDef):
            defined[node.name] = node.body
            if names is None and _names(node.decorator_list) & {"kernel", "searching", "strided"}:
                wanted.add(node.name)
    seen, found = set(), set()
    while wanted - seen:
        seen.add(name := (wanted - seen).pop())
        wanted |= _names(defined.get(name, []))
        if name in imported:
            found |= {imported[name], *_baked_in(imported[name], (name,))}
    return found


def _names(nodes):
    return {each.id for node in nodes for each in ast.walk(node) if isinstance(each, ast.Name)}


def test_the_cache_watches_every_file_that_a_kernel_bakes_in():
    watched = {file for pattern in jit._SOURCES for file in PACKAGE.glob(pattern)}
    baked = set().union(*map(_baked_in, PACKAGE.rglob("*.py")))
    assert PACKAGE / "solver/leg_ik.py" in baked
    assert baked - watched <= {PACKAGE / "geometry/arrays.py"}  # which holds only annotations
