"""The one-off compile, shared between two processes because Numba uses only one core."""

import subprocess
import sys

import numpy as np

from purrform.body.loader import load_rig
from purrform.body.model import measure
from purrform.layers.clips import Place
from purrform.playback.mixer import SILENCE
from purrform.playback.plan import Plan, plan
from purrform.rig.model import Rig
from purrform.runtime import jit
from purrform.runtime.threads import cores
from purrform.solver.channels import Goals, ReachMargin
from purrform.solver.kernel import SolverInput, solve
from purrform.stage.stage import Stage
from purrform.take.document import Take
from purrform.take.paths import Jump
from purrform.wand.recording import Recording


def compile_once() -> None:
    """Compile the solver here while another process compiles the planner's loops.

    If that process fails, or there is no core or cache for it, each loop is compiled when it is
    first used.
    """
    if jit.is_compiled() or cores() < 2 or not sys.executable or not jit.can_cache():
        return
    # -P keeps the current folder, which may hold anything, out of its imports.
    command, quiet = [sys.executable, "-P", "-m", __name__], subprocess.DEVNULL
    with subprocess.Popen(command, stdin=quiet, stdout=quiet, stderr=quiet):
        body = measure(load_rig())
        goals, margin = np.zeros((1, Goals.width)), np.zeros((1, ReachMargin.width))
        given = SolverInput(0.0, 0.0, goals, margin, Stage().terrain.solids, SILENCE, SILENCE)
        solve(body.solver_rig, given, np.empty(0), body.size)


def plan_everything(rig: Rig) -> Plan:
    """A short take that needs every loop of the planner, with its body planned."""
    way = np.outer([0, 8, 8, 9], [0, 0, -rig.hip_height])
    walk = Recording(np.array([0.0, 2.0, 4.0, 5.0]), way)  # with a pause
    take = Take(rig, Stage.playroom()).with_path(walk, jumps=[Jump(1.0)])
    plan(take)  # so that the next is planned as an edit
    planned = plan(take.with_action("pant", Place()).with_layer("head-aim", walk, at=Place()))
    planned.track(0.5)
    planned._evaluator.prepare(0.0, planned.duration)
    return planned


if __name__ == "__main__":
    plan_everything(load_rig())
