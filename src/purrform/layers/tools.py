"""The tools that turn a wand's movement into offsets of the pose, and what each acts on."""

from collections.abc import Iterable

import numpy as np

from purrform.body.model import measure
from purrform.errors import PurrformError, require_known
from purrform.geometry.filters import Spring, lag
from purrform.layers.clips import Layer
from purrform.layers.roles import joint_for, part_named
from purrform.layers.tool import COLUMN, MEMORY, RESPONSE, Offsets, Stroke, Subject, Tool, reach_out
from purrform.rig.model import Rig
from purrform.rig.skeleton import LEG_NAMES
from purrform.solver.channels import TAIL_POINTS, ActingOffsets, Goals, acting_width


def _head_aim(stroke: Stroke, subject: Subject) -> Offsets:
    """Aim the head. The neck takes a share of the turn."""
    # The nose follows the wand's travel as well as its aim, so a mouse can drive it too.
    return {
        COLUMN.head.yaw: 1.1 * stroke.move[:, 0] + stroke.turn[:, 1],
        COLUMN.head.pitch: -0.8 * stroke.move[:, 1] + stroke.turn[:, 0],
        COLUMN.head.roll: 0.8 * stroke.turn[:, 2],
    }


def _joint(stroke: Stroke, subject: Subject) -> Offsets:
    """Rotate any one joint."""
    # Travel turns the joint too, as if it pushed a lever that points forward.
    left, up, forward = stroke.move.T
    levered = np.array([-up, left, forward])
    joint = ActingOffsets.columns(acting_width(subject.joint + 1)).joints[subject.joint]
    return dict(zip(joint.values, stroke.turn.T + 0.8 * levered, strict=True))


def _leg_ik_global(stroke: Stroke, subject: Subject) -> Offsets:
    """Reach with a paw for a point of the stage. The wand's axes are the stage's own."""
    leg = COLUMN.legs[subject.leg]
    grip, offsets = reach_out(stroke, leg, leg.nudge)
    return offsets | dict.fromkeys([leg.pin, *_pinned_goals(subject)], grip)


def _pinned_goals(subject: Subject) -> dict[int, int]:
    """The paw is pinned to where it was as the clip started."""
    pin, ball = COLUMN.legs[subject.leg].pin_at, Goals.columns().legs[subject.leg].ball
    return dict(zip(pin.values, ball.values, strict=True))


def _leg_ik_local(stroke: Stroke, subject: Subject) -> Offsets:
    """Reach with a paw, relative to the body."""
    leg = COLUMN.legs[subject.leg]
    grip, offsets = reach_out(stroke, leg, leg.carry)
    return offsets | {leg.hold: grip}


_RANGE = (0.24, 0.38, 0.34)  # hip heights left, up and forward


def _path_translation(stroke: Stroke, subject: Subject) -> Offsets:
    """Move the body over its path, while the paws keep their prints."""
    return dict(zip(COLUMN.shift.values, (stroke.move * _RANGE).T, strict=True))


_HEFT = 3.0  # beats that it takes to lift the whole front of the body


def _spine(stroke: Stroke, subject: Subject) -> Offsets:
    """Arch, bend and twist the back, bow, or rear up on the hind legs."""
    # The wand holds the chest: pulling it back towards the hips rounds the spine between them.
    lift = np.clip(stroke.move[:, 1] - 0.7 * stroke.turn[:, 0], -1.3, 1.3)
    return {
        COLUMN.rear: lag(lift, _HEFT / stroke.step),
        COLUMN.arch: -stroke.move[:, 2],
        COLUMN.bend: 0.8 * stroke.move[:, 0] + 0.7 * stroke.turn[:, 1],
        COLUMN.twist: 0.6 * stroke.turn[:, 2],
    }


_LAG = 1.1  # beats for a movement to get from the base to the tip
_OUT = np.linspace(0, 1, TAIL_POINTS)[:, None]
_WHIP = Spring(rate=5.5, damping=0.5)


def _tail_wag(stroke: Stroke, subject: Subject) -> Offsets:
    """Swing the whole tail, with a wave that travels to the tip."""
    # The tail goes where the wand goes, and also where its back end would if it were the tail.
    side = -stroke.move[:, 0] + 0.8 * stroke.turn[:, 1]
    lift = stroke.move[:, 1] + 0.5 * stroke.move[:, 2] + 0.8 * stroke.turn[:, 0]
    lift -= 0.4 * (np.hypot(lift, 0.5) - 0.5)  # a tail that is carried high has further to fall
    offsets = {COLUMN.tail_twist: stroke.turn[:, 2]}
    delays = np.round(_OUT * _LAG / stroke.step).astype(int)
    late = np.maximum(np.arange(len(side)) - delays, 0)
    for columns, swing in ((COLUMN.tail_side, side), (COLUMN.tail_lift, lift)):
        loose = _WHIP.follow(swing, stroke.step, MEMORY - _LAG - 0.2)
        waves = 0.65 * (1 + _OUT) * ((1 - _OUT) * swing[late] + _OUT * loose[late])
        offsets.update(zip(columns, waves, strict=True))
    return offsets


TOOLS = {
    tool.name: tool
    for tool in (
        Tool("head-aim", _head_aim, response=0.6, needs="head"),
        Tool("joint", _joint, response=0.6, needs="joint"),
        Tool("leg-ik-global", _leg_ik_global, RESPONSE, "leg", _pinned_goals),
        Tool("leg-ik-local", _leg_ik_local, RESPONSE, needs="leg"),
        Tool("path-translation", _path_translation, response=1.3),
        Tool("spine", _spine, response=1.6),
        Tool("tail-wag", _tail_wag, response=0.5, needs="tail"),
    )
}


def subject_of(layer: Layer, rig: Rig) -> Subject:
    """What a layer acts on in this animal, or an error that lists the valid choices."""
    require_known("tool", layer.tool, TOOLS)
    needs, found = TOOLS[layer.tool].needs, {"leg": -1, "joint": -1}
    # The root carries travel, and is no part of the body.
    joints = [name for index, name in enumerate(rig.skeleton.names) if index != rig.anatomy.root]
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
