"""Name a joint by the part that it plays, so that another animal can stand in for it.

A role is a chain and a share of the way along it, as in "tail 0.5", or `NAMESAKE`.
"""

from purrform.errors import PurrformError
from purrform.rig.model import Rig
from purrform.rig.skeleton import LEG_NAMES

NAMESAKE = "namesake"  # a joint in no chain is known only by its name


def role_of(joint: int, rig: Rig) -> str:
    for name, chain in _chains(rig).items():
        if joint in chain:
            return f"{name} {chain.index(joint) / max(len(chain) - 1, 1):.4g}"
    return NAMESAKE


def joint_for(role: str, name: str, rig: Rig) -> int | None:
    """The joint that plays a role, if any does. `name` is the last joint that did."""
    if role == NAMESAKE:
        # Names such as Bone.012 recur on unrelated bones, so one with a role here is no match.
        named = (joint for joint, own in enumerate(rig.skeleton.names) if joint and own == name)
        return next((joint for joint in named if role_of(joint, rig) == NAMESAKE), None)
    part, _, share = role.rpartition(" ")
    chains = _chains(rig)
    if part not in chains or not share.replace(".", "", 1).isdecimal() or float(share) > 1:
        raise PurrformError(f"{role[:60]!r} is no role of a joint. Leave the layer's role out.")
    chain = chains[part]
    return chain[round(float(share) * (len(chain) - 1))] if chain else None


def part_named(role: str, name: str) -> str:
    """The part of the body, in words for a note."""
    return f"joint like {name!r}" if role == NAMESAKE else f"{role.rpartition(' ')[0]} bone"


def _chains(rig: Rig) -> dict[str, tuple[int, ...]]:
    body = rig.anatomy
    singles = {"head": body.head if body.has_head else None, "jaw": body.jaw, "belly": body.belly}
    chains = {"spine": body.spine, "neck": body.neck, "tail": body.tail}
    chains["eyelid"] = tuple(lid.joint for lid in body.eyelids)
    for name, leg in zip(LEG_NAMES, body.legs, strict=True):
        chains[f"{name} leg"] = leg.upper, leg.lower, leg.foot, leg.toes
        singles[f"{name} shoulder blade"] = leg.blade
    for name, pair in (("ear", body.ears), ("eye", body.eyes)):
        chains[f"left {name}"], chains[f"right {name}"] = pair[:1], pair[1:2]
    return chains | {name: () if joint is None else (joint,) for name, joint in singles.items()}
