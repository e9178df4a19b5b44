"""Work that needs every kernel, so that all can be compiled or loaded ahead of their use."""

import numpy as np

from purrform.body.loader import load_rig
from purrform.layers.clips import Place
from purrform.playback.plan import plan
from purrform.rig.model import Rig
from purrform.stage.stage import Stage
from purrform.take.document import Take
from purrform.take.paths import Jump
from purrform.wand.recording import Recording


def warm_up(rig: Rig) -> None:
    """Run each kernel that the playroom needs, so that none is loaded during a performance."""
    way = np.outer([0, 8, 8, 9], [0, 0, -rig.hip_height])
    walk = Recording(np.array([0.0, 2.0, 4.0, 5.0]), way)  # with a pause
    take = Take(rig, Stage.playroom()).with_path(walk, jumps=[Jump(1.0)])
    # The solver takes far the longest to compile, so the planner's loops go first.
    bare = plan(take)
    bare._evaluator.prepare(0.0, bare.duration)
    planned = plan(
        take.with_action("pant", Place()).with_layer("head-aim", walk, at=Place()), reuse=bare
    )
    planned.track(0.5)
    planned._evaluator.prepare(0.0, planned.duration)
    planned.bird(0.5)


def compile_everything() -> None:
    """Those of mesh grounds and detours come last, since few first takes need them."""
    cat = load_rig()
    warm_up(cat)
    through_a_wall = Recording(np.array([0.0, 6.0]), np.array([[0.0, 0, 0], [3, 0, 0]]))
    plan(Take(cat, Stage.house()).with_path(through_a_wall)).pose(3)
