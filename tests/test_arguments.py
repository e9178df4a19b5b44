"""Everything public refuses a wrong type with a PurrformError that names the argument."""

import dataclasses
import inspect
import os
import pickle
import pkgutil
import subprocess
import sys

import numpy as np
import pytest
from doodles import doodled

import purrform as p
from purrform import PurrformError

CALLABLES = [name for name in p.__all__ if name not in ("CYCLES", "PurrformError")]
METHODS = [name for name in vars(p.Take) if name.startswith(("with", "edit"))]
WALK = p.curve_from_points([0, 2], [(0, 0), (0, 2)])


class Stranger:
    """No argument may be one."""


@pytest.fixture(scope="module")
def take():
    return p.Take().with_path(WALK).with_action("pant", at=1).with_layer("spine", WALK)


def parameters(function):
    found = inspect.signature(function).parameters.values()
    return [each.name for each in found if each.kind is not each.VAR_KEYWORD]


@pytest.mark.parametrize("name", CALLABLES + METHODS)
def test_every_argument_is_checked_before_anything_is_done(take, name):
    function = getattr(take if name in METHODS else p, name)
    for argument in parameters(function):
        for wrong in (Stranger(), [Stranger()], np.array([Stranger()] * 2)):
            with pytest.raises(PurrformError, match=f" {argument} must be "):
                function(**{argument: wrong})


def test_every_setting_of_an_edit_is_checked(take):
    edits = {
        take.edit_path: take.paths[0],
        take.edit_action: take.actions[0],
        take.edit_layer: take.layers[0],
        take.edit_clip: take.layers[0].clips[0],
    }
    for edit, item in edits.items():
        for field in dataclasses.fields(item):
            for wrong in (Stranger(), [Stranger()], np.array([Stranger()] * 2)):
                with pytest.raises(PurrformError, match="must be"):
                    edit(0, **{field.name: wrong})


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda t: t.with_path(WALK, jumps=p.Jump(2)), "a list of Jump values, not a Jump"),
        (lambda t: t.with_path(WALK, jumps=[2]), "not a list that holds an int"),
        (lambda t: t.with_path("a.csv"), "not a str. Read a file with read_curve"),
        (lambda t: p.Block("1", 0, 1, 1, 1), "The block's x must be a number, not a str"),
        (lambda t: p.Jump(None), "at must be a number, not None"),
        (lambda t: p.Jump(True), "at must be a number, not a bool"),
        (lambda t: t.edit_clip(0, hold="no"), "hold must be True or False"),
        (lambda t: t.edit_clip(0, trim=(0, 1, 2)), "list of 2 .* not a list of 3"),
        (lambda t: t.without_path(0.0), "index must be a whole number"),
        (lambda t: p.Recording(2, [(0, 0, 0)]), "times must be an array"),
        (lambda t: p.Recording([0, 1], [(0, 0, 0), (1,)]), "positions must be an array"),
        (lambda t: p.plan(t).pose("1"), "Plan.pose: times must be a number"),
        (lambda t: p.load(b"a.purr"), "path must be text or a path, not a bytes"),
        (lambda t: p.animate(t, "a.gif", size="64x64"), "size must be a list of 2"),
        (lambda t: dataclasses.replace(doodled(), loops={"walk": 1}), "a dict that holds an int"),
        (lambda t: p.Player().advance(3), "activity must be text"),
    ],
)
def test_the_message_says_what_was_wanted_and_what_came(take, call, message):
    with pytest.raises(PurrformError, match=message):
        call(take)


def test_numpy_values_and_any_iterable_are_accepted(take):
    jumps = (p.Jump(np.float32(at), 0.25) for at in (0.5, 1.5))
    edited = take.edit_path(np.int64(0), jumps=jumps, find_jumps=np.False_, speed=1)
    assert edited.paths[0].jumps == (p.Jump(0.5), p.Jump(1.5))
    assert take.edit_clip(0, trim=np.array([0, 1.0])).layers[0].clips[0].trim == (0, 1)
    assert p.Take(paths=list(take.paths)).paths == take.paths


def test_public_functions_can_still_be_sent_to_another_process():
    assert pickle.loads(pickle.dumps(p.write)) is p.write


def test_no_subpackage_hides_a_public_name():
    assert not {each.name for each in pkgutil.iter_modules(p.__path__)} & set(p.__all__)


def test_arguments_are_still_checked_when_imports_are_made_eager():
    words = [sys.executable, "-c", "import purrform; purrform.load(3)"]
    done = subprocess.run(words, env={**os.environ, "EAGER_IMPORT": "1"}, capture_output=True)
    assert b"load: path must be text or a path" in done.stderr
