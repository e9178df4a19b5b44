"""The tree of an FBX file's models, and their transforms as glTF's translation, rotation and scale.

FBX turns and scales a model about pivots. Each node here has its origin at its rotation pivot, so
that a rigid part's joint is where the artist put it.
"""

from collections import defaultdict
from collections.abc import Mapping

import numpy as np

from purrform.formats.fbx.objects import Object, Scene
from purrform.formats.fbx.records import Damaged
from purrform.geometry import quaternions
from purrform.geometry.arrays import Floats, Ints

CHANNELS = ("Lcl Translation", "Lcl Rotation", "Lcl Scaling")
_ORDERS = np.array([[0, 1, 2], [0, 2, 1], [1, 2, 0], [1, 0, 2], [2, 0, 1], [2, 1, 0], [0, 1, 2]])
# How a model takes its parent's scale: along its own axes, along its parent's as in glTF, or not
# at all, which is Maya's "segment scale compensate".
_OWN_AXES, _PARENT_AXES, _UNSCALED = range(3)


class Hierarchy:
    """The models, with each parent before its children."""

    def __init__(self, scene: Scene) -> None:
        self.models, parents = _sorted(scene.all("Model"))
        self.index = {model: n for n, model in enumerate(self.models)}
        self.parents = np.array(
            [self.index[up] if (up := parents[m]) else -1 for m in self.models], int
        )
        # (models, channel, axis), with rotations in degrees
        self.saved = np.stack([self._vectors(c, c == CHANNELS[2]) for c in CHANNELS], axis=1)
        self.pivots = self._vectors("RotationPivot")
        self._scale_pivots = self._vectors("ScalingPivot")
        self._scale_offsets = self._vectors("ScalingOffset")
        above = np.where(self.parents[:, None] < 0, 0, self.pivots[self.parents])
        self._offsets = self._vectors("RotationOffset") + self.pivots - above
        active = self._numbers("RotationActive") != 0
        self._orders = _ORDERS[active * self._numbers("RotationOrder")]
        self._before = _euler(active[:, None] * self._vectors("PreRotation"))
        self._after = quaternions.inverse(_euler(active[:, None] * self._vectors("PostRotation")))
        self._inheriting = self._numbers("InheritType")
        self._saved_whole: dict[int, Floats] = {}
        self.rest = tuple(
            each[0] for each in self.transforms(np.arange(len(self.models)), self.saved[None])
        )

    def affected(self, animated: Mapping[int, Floats]) -> Ints:
        """The models whose transforms must be found when some have these channels.

        A change of scale reaches the children that do not inherit it as glTF's nodes do.
        """
        rescaled = np.zeros(len(self.models) + 1, bool)  # the last is for a missing parent
        for model, channels in animated.items():
            rescaled[model] = not np.allclose(channels[:, 2], self.saved[model, 2], atol=0)
        reached = np.zeros(len(self.models), bool)
        if rescaled.any():
            for model in np.flatnonzero(self._inheriting != _PARENT_AXES).tolist():
                reached[model] = rescaled[self.parents[model]]
                rescaled[model] |= reached[model]
        reached[list(animated)] = True
        return np.flatnonzero(reached)

    def transforms(self, models: Ints, channels: Floats) -> tuple[Floats, Floats, Floats]:
        """Local translations, rotations and scales, (frames, models, 3 or 4).

        `channels` is (frames, models, 3, 3), like `saved`. Other models stay as they were saved.
        """
        moves, angles, scales = np.moveaxis(channels, 2, 0)
        turns = quaternions.multiply(self._before[models], _euler(angles, self._orders[models]))
        turns = quaternions.multiply(turns, self._after[models])
        shifts = self._scale_offsets[models] + (1 - scales) * self._scale_pivots[models]
        origins = moves + self._offsets[models]
        origins += quaternions.rotate(turns, shifts - self.pivots[models])
        turns, scales = self._inherited(models, turns, scales)
        return origins + quaternions.rotate(turns, scales * self.pivots[models]), turns, scales

    def geometry(self, model: int) -> Floats:
        """The matrix from a model's mesh to its own space, before the move to its pivot."""
        own = self.models[model]
        turn = _euler(own.vector("GeometricRotation"))
        return matrices(own.vector("GeometricTranslation"), turn, own.vector("GeometricScaling", 1))

    def to_pivot(self, model: int) -> Floats:
        """The matrix from a model's own space to its node's."""
        return matrices(-self.pivots[model], quaternions.IDENTITY, np.ones(3))

    def _inherited(self, models: Ints, turns: Floats, scales: Floats) -> tuple[Floats, Floats]:
        """Turns and scales that give the same pose under glTF's inheritance, but for shear."""
        turns, local = turns.copy(), scales.copy()
        columns = {int(model): n for n, model in enumerate(models)}
        whole: dict[int, Floats] = {}  # each model's own scale, with what it took from its parent
        self._saved_whole = self._saved_whole or whole  # the first call is for the saved pose
        for model, column in columns.items():
            whole[model], parent = scales[:, column], int(self.parents[model])
            if parent < 0 or self._inheriting[model] == _PARENT_AXES:
                continue
            above = _nonzero(whole[parent] if parent in whole else self._saved_whole[parent])
            if abs(above - 1).max() < 1e-6 and self._inheriting[model] == _OWN_AXES:
                continue
            whole[model] = whole[model] * above
            if self._inheriting[model] == _UNSCALED:
                own = scales[:, columns[parent]] if parent in columns else self.saved[parent, 2]
                whole[model] = whole[model] / _nonzero(own)
            squares = quaternions.to_matrix(turns[:, column]) ** 2
            stretch = np.sqrt((squares * above[:, :, None] ** 2).sum(1))
            local[:, column] = whole[model] / (stretch * (signs := np.sign(above)))
            turns[:, column, :3] *= signs * signs.prod(1, keepdims=True)  # as seen in a mirror
        return turns, local

    def _vectors(self, name: str, default: float = 0.0) -> Floats:
        return np.array([model.vector(name, default) for model in self.models]).reshape(-1, 3)

    def _numbers(self, name: str) -> Ints:
        return np.array([model.number(name) for model in self.models], int)


def matrices(moves: Floats, turns: Floats, scales: Floats) -> Floats:
    made = np.zeros((*moves.shape[:-1], 4, 4))
    made[..., :3, :3] = quaternions.to_matrix(turns) * scales[..., None, :]
    made[..., :3, 3], made[..., 3, 3] = moves, 1
    return made


def _sorted(models: list[Object]) -> tuple[list[Object], dict[Object, Object | None]]:
    """The models depth first, and the parent of each."""
    parents = {
        model: next((up for up, driven in model.outputs if up.kind == "Model" and not driven), None)
        for model in models
    }
    children = defaultdict(list)
    for model in reversed(models):
        children[parents[model]].append(model)
    ordered, pending = [], children[None]
    while pending:
        ordered.append(pending.pop())
        pending += children[ordered[-1]]
    if len(ordered) < len(models):
        raise Damaged("its nodes are parented in a loop")
    return ordered, parents


def _euler(degrees: Floats, orders: Ints = _ORDERS[0]) -> Floats:
    """Quaternions for turns about fixed axes. `orders` has the axes in the order of turning."""
    halves = np.radians(degrees) / 2
    turned = quaternions.IDENTITY
    for step in range(3):
        axis = np.eye(4)[orders[..., step]]
        half = (halves * axis[..., :3]).sum(-1, keepdims=True)
        turned = quaternions.multiply(
            np.sin(half) * axis + np.cos(half) * quaternions.IDENTITY, turned
        )
    return turned


def _nonzero(scales: Floats) -> Floats:
    return np.where(scales == 0, 1.0, scales)
