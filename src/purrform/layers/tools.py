"""The tools that turn a wand's movement into offsets of the pose, and what each acts on."""

from collections.abc import Iterable

import numpy as np

from purrform.body.model import measure
from purrform.errors import PurrformError, require_known
from purrform.geometry.arrays import Floats
from purrform.geometry.curves import lengths
from purrform.geometry.filters import Spring, delayed, ease, lag
from purrform.geometry.vec_quat import Point
from purrform.layers.clips import Layer
from purrform.layers.roles import joint_for, part_named
from purrform.layers.tool import COLUMN, MEMORY, Offsets, Stroke, Subject, Tool
from purrform.rig.model import Rig
from purrform.rig.skeleton import LEG_NAMES
from purrform.solver.channels import TAIL_POINTS, ActingOffsets, Goals, LegOffsets, acting_width

# Gains: radians, unless a comment says, for each unit of a stroke's move or turn.
_HEAD_YAW, _HEAD_PITCH, _HEAD_ROLL = 1.1, 0.8, 0.8
_JOINT_LEVER = 0.8
_PAW_RANGE = 1.5  # hip heights: from the ground to over the head
_SHIFT_RANGE = 0.24, 0.38, 0.34  # hip heights left, up and forward
_REAR_BY_TURN, _BEND_BY_MOVE, _BEND_BY_TURN, _SPINE_TWIST = 0.7, 0.8, 0.7, 0.6
_TAIL_BY_TURN, _TAIL_BY_FORWARD = 0.8, 0.5
_TAIL_BASE = 0.65  # the swing of the tail's base, relative to those; the tip's is twice this

_GRIP = 0.01, 0.22  # lengths of a move between which a tool takes a paw over from the gait
_MOST_REAR = 1.3  # either way, where 1 is upright
_REAR_LAG = 3.0  # time units that it takes to lift the whole front of the body
_TAIL_LAG = 1.1  # time units for a movement to get from the base to the tip
_TAIL_MEMORY = MEMORY - _TAIL_LAG - 0.2  # time units, with some to spare for rounding
_TAIL_SPRING = Spring(rate=5.5, damping=0.5)
_LOOSE_SPRING = Spring(rate=3.0, damping=0.4)  # on which ears and trunks follow the head
_TAIL_SAG, _TAIL_SAG_BLUR = 0.4, 0.5  # fraction of a large lift that is lost, and what is small
_OUT = np.linspace(0, 1, TAIL_POINTS).tolist()  # each point's fraction of the way to the tip


def _head_aim(stroke: Stroke, subject: Subject) -> Offsets:
    """Aim the head. The neck takes a share of the turn."""
    # The nose follows the wand's travel as well as its aim, so a mouse can drive it too.
    yaw = _HEAD_YAW * stroke.move[:, 0] + stroke.turn[:, 1]
    pitch = -_HEAD_PITCH * stroke.move[:, 1] + stroke.turn[:, 0]
    return {
        COLUMN.head.yaw: yaw,
        COLUMN.head.pitch: pitch,
        COLUMN.head_lag.yaw: _LOOSE_SPRING.follow(yaw, stroke.step, _TAIL_MEMORY) - yaw,
        COLUMN.head_lag.pitch: _LOOSE_SPRING.follow(pitch, stroke.step, _TAIL_MEMORY) - pitch,
        COLUMN.head.roll: _HEAD_ROLL * stroke.turn[:, 2],
    }


def _joint(stroke: Stroke, subject: Subject) -> Offsets:
    """Rotate any one joint."""
    # Travel turns the joint too, as if it pushed a lever that points forward.
    left, up, forward = stroke.move.T
    levered = np.array([-up, left, forward])
    joint = ActingOffsets.columns(acting_width(subject.joint + 1)).joints[subject.joint]
    return dict(zip(joint.values, stroke.turn.T + _JOINT_LEVER * levered, strict=True))


def _reach_out(stroke: Stroke, leg: LegOffsets, target: Point) -> tuple[Floats, Offsets]:
    """How far the tool has taken a paw over, and its offsets. `leg` and `target` hold columns.

    A wand that has barely moved leaves the paw to the gait, so a planted one stays planted.
    """
    grip = ease(lengths(stroke.move), *_GRIP)
    offsets = dict(zip(target.values, _PAW_RANGE * grip * stroke.move.T, strict=True))
    offsets[leg.swivel] = grip * (stroke.turn[:, 1] + stroke.turn[:, 2])
    offsets[leg.fold] = grip * stroke.turn[:, 0]
    return grip, offsets


def _leg_ik_global(stroke: Stroke, subject: Subject) -> Offsets:
    """Reach with a paw for a point of the stage. The wand's axes are the stage's own."""
    leg = COLUMN.legs[subject.leg]
    grip, offsets = _reach_out(stroke, leg, leg.nudge)
    return offsets | dict.fromkeys([leg.pin, *_pinned_goals(subject)], grip)


def _pinned_goals(subject: Subject) -> dict[int, int]:
    """The paw is pinned to where it was as the clip started."""
    pin, ball = COLUMN.legs[subject.leg].pin_at, Goals.columns().legs[subject.leg].ball
    return dict(zip(pin.values, ball.values, strict=True))


def _leg_ik_local(stroke: Stroke, subject: Subject) -> Offsets:
    """Reach with a paw, relative to the body."""
    leg = COLUMN.legs[subject.leg]
    grip, offsets = _reach_out(stroke, leg, leg.carry)
    return offsets | {leg.hold: grip}


def _path_translation(stroke: Stroke, subject: Subject) -> Offsets:
    """Move the body over its path, while the paws keep their prints."""
    return dict(zip(COLUMN.shift.values, (stroke.move * _SHIFT_RANGE).T, strict=True))


def _spine(stroke: Stroke, subject: Subject) -> Offsets:
    """Arch, bend and twist the back, bow, or rear up on the hind legs."""
    # The wand holds the chest: pulling it back towards the hips rounds the spine between them.
    lift = np.clip(stroke.move[:, 1] - _REAR_BY_TURN * stroke.turn[:, 0], -_MOST_REAR, _MOST_REAR)
    return {
        COLUMN.rear: lag(lift, _REAR_LAG / stroke.step),
        COLUMN.arch: -stroke.move[:, 2],
        COLUMN.bend: _BEND_BY_MOVE * stroke.move[:, 0] + _BEND_BY_TURN * stroke.turn[:, 1],
        COLUMN.twist: _SPINE_TWIST * stroke.turn[:, 2],
    }


def _tail_wag(stroke: Stroke, subject: Subject) -> Offsets:
    """Swing the whole tail, with a wave that travels to the tip."""
    # The tail goes where the wand goes, and also where its back end would if it were the tail.
    side = -stroke.move[:, 0] + _TAIL_BY_TURN * stroke.turn[:, 1]
    lift = stroke.move[:, 1] + _TAIL_BY_FORWARD * stroke.move[:, 2]
    lift += _TAIL_BY_TURN * stroke.turn[:, 0]
    # A tail that is carried high has further to fall than to rise.
    lift -= _TAIL_SAG * (np.sqrt(lift * lift + _TAIL_SAG_BLUR**2) - _TAIL_SAG_BLUR)
    offsets = {COLUMN.tail_twist: stroke.turn[:, 2]}
    for columns, swing in ((COLUMN.tail_side, side), (COLUMN.tail_lift, lift)):
        loose = _TAIL_SPRING.follow(swing, stroke.step, _TAIL_MEMORY)
        for column, out in zip(columns, _OUT, strict=True):
            gain, delay = _TAIL_BASE * (1 + out), round(out * _TAIL_LAG / stroke.step)
            offsets[column] = delayed(gain * (1 - out) * swing + gain * out * loose, delay)
    return offsets


TOOLS = {
    tool.name: tool
    for tool in (
        Tool("head-aim", _head_aim, response=0.6, needs="head"),
        Tool("joint", _joint, response=0.6, needs="joint"),
        Tool(
            "leg-ik-global", _leg_ik_global, response=0.8, needs="leg", captured_goals=_pinned_goals
        ),
        Tool("leg-ik-local", _leg_ik_local, response=0.8, needs="leg"),
        Tool("path-translation", _path_translation, response=1.3),
        Tool("spine", _spine, response=1.6),
        Tool("tail-wag", _tail_wag, response=0.5, needs="tail"),
    )
}


def subject_of(layer: Layer, rig: Rig) -> Subject:
    """What a layer acts on in this animal, or an error that lists the valid choices."""
    require_known("tool", layer.tool, TOOLS)
    needs, found = TOOLS[layer.tool].needs, {"leg": -1, "joint": -1}
    joints = list(rig.skeleton.names)
    del joints[rig.anatomy.root]  # it carries travel, and is no part of the body
    for kind, name, valid in (("leg", layer.leg, LEG_NAMES), ("joint", layer.joint, joints)):
        if kind != needs:
            if name is not None:
                raise PurrformError(f"The {layer.tool} tool takes no {kind}. Leave {name!r} out.")
        elif name is None:
            raise PurrformError(f"The {layer.tool} tool needs a {kind}: one of {', '.join(valid)}.")
        elif kind == "joint" and layer.role:
            found[kind] = joint_for(layer.role, name, rig) or -1
        else:
            require_known(kind, name, valid)
            found[kind] = (LEG_NAMES if kind == "leg" else rig.skeleton.names).index(name)
    if lacking(needs, rig) and not layer.role:
        raise PurrformError(
            f"The {layer.tool} tool needs a {needs}, and {rig.source.name} has no {needs} bone. "
            "Choose another tool. If it does have one, correct its map: see purrform rig --help."
        )
    return Subject(measure(rig), found["leg"], found["joint"])


def lacking(part: str | None, rig: Rig) -> bool:
    """Whether the animal has no bone for what a tool needs. A neck will do to aim a head."""
    body = rig.anatomy
    if part == "head":
        return not body.has_head and all(rig.binding.nodes[joint] is None for joint in body.neck)
    return part == "tail" and not body.tail


def is_dormant(layer: Layer, rig: Rig) -> bool:
    """Whether a layer came from another animal, and acts on a part that this one lacks."""
    if layer.role and layer.joint:
        return joint_for(layer.role, layer.joint, rig) is None
    return lacking(TOOLS[layer.tool].needs, rig)


def dormant_notes(layers: Iterable[Layer], rig: Rig) -> list[str]:
    def part(layer: Layer) -> str:
        if layer.role and layer.joint:
            return part_named(layer.role, layer.joint)
        return f"{TOOLS[layer.tool].needs} bone"

    return [
        f"The layer {layer.name!r} is kept but does nothing: {rig.source.name} has no "
        f"{part(layer)}."
        for layer in layers
        if is_dormant(layer, rig)
    ]
