"""Retargeting: join a model's nodes into the one shape of skeleton that the engine poses.

That is root > spine > neck > head, with a tail and four legs. Where the model lacks a bone there is
a virtual joint, which has no node. Points are upright, in the model's units.
"""

from dataclasses import dataclass, field
from itertools import count

import numpy as np
from scipy.spatial.transform import Rotation

from purrform.formats.gltf.nodes import Tree, World
from purrform.geometry.arrays import Floats
from purrform.geometry.curves import arc_length, lengths, unit
from purrform.rig.anatomy_map import MappedLeg, Roles
from purrform.rig.normalise import places
from purrform.rig.retarget.extra_nodes import Attachments
from purrform.rig.retarget.leg_roles import LegChain, RoleChoice, RoleRule, completed, hinges
from purrform.rig.skeleton import LEG_NAMES
from purrform.rig.skin import SkinPoints

_SAME_PLACE = 0.015  # of a chain's length
_PAD = 0.04  # of a leg's length: skin this near the lowest is the underside of the paw
_HOLDS = 0.35  # a joint with less weight than this on every vertex is only a tip
_REVERSED = -0.3  # of a bone: how far beyond its joint the middle of its skin lies, at most
_LYING_BACK = 0.6  # radians, of a foot as its paw lands


def rotation_about(axis: Floats, angle: float) -> Floats:
    """A matrix for `Joint.swing`. The axis may have any length."""
    return np.asarray(Rotation.from_rotvec(angle * unit(axis)).as_matrix())


@dataclass(eq=False)
class Joint:
    node: int | None
    name: str
    point: Floats
    parent: "Joint | None" = None
    turn: Floats = field(default_factory=lambda: np.eye(3))  # since it was joined
    children: list["Joint"] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.start = self.point

    def below(self) -> list["Joint"]:
        """This joint and all that it carries, depth first."""
        found, pending = [], [self]
        while pending:
            found.append(pending.pop())
            pending += reversed(found[-1].children)
        return found

    def swing(self, by: Floats) -> None:
        """Turn this joint, and all that it carries, by a rotation matrix."""
        pivot = self.point
        for each in self.below():
            each.point, each.turn = pivot + by @ (each.point - pivot), by @ each.turn

    def shift(self, by: Floats) -> None:
        """Move this joint, and all that it carries."""
        for each in self.below():
            each.point = each.point + by

    def carry(self, points: Floats) -> Floats:
        """Points of the pose that was joined, moved as this joint has been since."""
        return (points - self.start) @ self.turn.T + self.point


@dataclass(frozen=True, eq=False)
class JointedLeg:
    joints: dict[str, Joint]  # by role, from the top down
    paw: Joint  # the lowest that has a node
    bend: float
    skin: Floats  # of the paw, in the pose that was joined


class CanonicalSkeleton:
    """An animal's joints in the engine's hierarchy, which can still be moved during retargeting."""

    def __init__(
        self,
        tree: Tree,
        roles: Roles,
        attachments: Attachments,
        world: World,
        skin_points: SkinPoints,
        assign_roles: RoleRule,
    ) -> None:
        self._tree, self._roles, self._attachments = tree, roles, attachments
        self._world, self._skin_points = world, skin_points
        self.by_node: dict[int, Joint] = {}
        self.root = self._add(attachments.root, None, "root", np.zeros(3))
        self._chains = [self._candidate_joints(leg) for leg in roles.legs]
        self._lines = [
            places(world, chain) if leg.ends is None else leg.places(world)
            for chain, leg in zip(self._chains, roles.legs, strict=True)
        ]
        self.size = float(np.mean([arc_length(line)[-1] for line in self._lines]))
        choices = self._role_choices(assign_roles)
        tops = [chain.points[min(choice.values())] for chain, choice in choices]
        self.spine = self._spine((tops[0] + tops[2]) / 2, (tops[1] + tops[3]) / 2)
        trunk = skin_points.held_by(attachments.family(roles.spine))
        belly = float(trunk[:, 1].min(initial=self.spine[-1].point[1]))
        self.legs = [self._leg(index, *pair, belly) for index, pair in enumerate(choices)]
        *self.neck, self.head = self._nape()
        self.tail = self._tail()
        self._others()

    def _add(
        self, node: int | None, parent: Joint | None, name: str = "", point: Floats | None = None
    ) -> Joint:
        if node is not None:
            name = str(self._roles.document.item("nodes", node).get("name") or f"node_{node}")
        joint = Joint(node, name, self._at(node or 0) if point is None else point, parent)
        if node is not None:
            self.by_node[node] = joint
        return joint

    def _at(self, node: int) -> Floats:
        return self._world[node][:3, 3]

    def _skin(self, nodes: list[int]) -> Floats:
        return self._skin_points.held_by(self._attachments.family(nodes))

    def _weight(self, node: int) -> float:
        return float(self._skin_points.share(self._attachments.family([node])).max())

    def _distinct(self, nodes: list[int]) -> list[int]:
        """The nodes, keeping only the one that moves most skin where several are in one place."""
        near, kept = _SAME_PLACE * arc_length(places(self._world, nodes))[-1], nodes[:1]
        for node in nodes[1:]:
            if np.linalg.norm(self._at(node) - self._at(kept[-1])) > near:
                kept.append(node)
            elif self._weight(node) >= self._weight(kept[-1]):
                kept[-1] = node
        return kept

    def _candidate_joints(self, leg: MappedLeg) -> list[int]:
        nodes = list(leg.nodes)
        if not len(self._skin(nodes[-1:] if leg.named else nodes)):
            raise self._roles.fault(
                f"{self._roles.name(nodes[-1])} moves no skin, so the paw has no sole"
            )
        if len(nodes) == 1:
            return nodes
        while not leg.named and len(nodes) > 2 and self._weight(nodes[-1]) < _HOLDS:
            nodes.pop()
        distinct = self._distinct(nodes)
        if len(distinct) < (len(nodes) if leg.named else 2):
            twin = next(node for node in nodes if node not in distinct)
            raise self._roles.fault(
                f"{self._roles.name(twin)} is at the same place as its neighbour"
            )
        return (
            distinct if leg.named else [distinct[n] for n in hinges(places(self._world, distinct))]
        )

    def _role_choices(self, assign_roles: RoleRule) -> list[tuple[LegChain, RoleChoice]]:
        chains, flank = [], float(abs(self._skin(self._roles.spine)[:, 0]).max(initial=0.0))
        for index, (leg, nodes) in enumerate(zip(self._roles.legs, self._chains, strict=True)):
            skin = self._skin(leg.nodes[leg.nodes.index(nodes[-2:][0]) :])
            skin = skin if len(skin) else self._skin(leg.nodes)
            pad = skin[skin[:, 1] < skin[:, 1].min() + _PAD * self.size]
            sole = (pad.min(0) + pad.max(0)) / 2
            sole[1] = pad[:, 1].min()
            digs = np.array([self._dig(leg.nodes, node, sole[1]) for node in nodes])
            chains.append(LegChain(self._lines[index], sole, index % 2 == 1, digs, flank))
        pairs = []
        for index in range(2):
            pair = self._chains[index::2]
            # One bone, with or without a joint at its tip.
            is_strut = min(map(len, pair)) == 1 or all(self._weight(n[-1]) < _HOLDS for n in pair)
            pairs.append(({"lower": 0},) * 2 if is_strut else assign_roles(*chains[index::2]))
        return [
            (chain, dict(zip(leg.named, count())) or pairs[index % 2][index // 2])
            for index, (chain, leg) in enumerate(zip(chains, self._roles.legs, strict=True))
        ]

    def _dig(self, leg: list[int], ball: int, ground: float) -> float:
        """How far skin goes under the ground when the bones above `ball` lie back from it."""
        skin_points, family = self._skin_points, self._attachments.family
        low = skin_points.where(skin_points.points[:, 1] < ground + _PAD * self.size)
        _, height, behind = (low.points * (1, 1, -1) + (0, -ground, self._at(ball)[2])).T
        drop = low.share(family(leg[: leg.index(ball)])) * behind * _LYING_BACK
        return float((drop - height).max(initial=0.0))

    def _spine(self, hips: Floats, shoulders: Floats) -> list[Joint]:
        """The spine's joints. A bone that was drawn from front to back pivots at its other end."""
        nodes, spine = self._roles.spine, list[Joint]()
        points = places(self._world, nodes)
        pivots = points.copy()
        for index in range(1, len(nodes)):
            if nodes[index] in self._tree.lineage(nodes[index - 1]):
                pivots[index] = points[index - 1]
        if len(nodes) == 1 or pivots[0, 2] > pivots[1, 2] - 0.01 * self.size:
            pivots[0, 2] = min(hips[2], pivots[:2, 2].min() - 0.05 * self.size)
        for node, pivot in zip(nodes, pivots, strict=True):
            spine.append(self._add(node, spine[-1] if spine else self.root, point=pivot))
        if len(spine) == 1:  # it carries nothing, so that the one real bone stays rigid
            spine.append(self._add(None, spine[0], "chest", shoulders))
        return spine

    def _socket(self, node: int, front: bool) -> Joint:
        """The joint of the spine that carries a leg or the tail: the model's own, if it is near."""
        real = [joint for joint in self.spine if joint.node is not None][:: -1 if front else 1]
        above = next((n for n in self._tree.lineage(node) if n in self._roles.spine), None)
        return next((j for j in real[: 1 + (len(real) > 3)] if j.node == above), real[0])

    def _leg(self, index: int, chain: LegChain, choice: RoleChoice, belly: float) -> JointedLeg:
        every = self._roles.legs[index].nodes
        nodes = {role: self._chains[index][place] for role, place in choice.items()}
        points, bend = completed(chain, choice, belly)
        socket = parent = self._socket(every[0], chain.front)
        joints: dict[str, Joint] = {}
        for role in ("blade", "upper", "lower", "foot", "toes"):
            if role in points:
                name = f"{LEG_NAMES[index]}_{role}"
                joints[role] = parent = self._add(nodes.get(role), parent, name, points[role])
        self._ride(every, socket)

        paw = list(nodes.values())[-1]
        skin = self._skin(every[every.index(paw) :])
        if "toes" not in nodes and "upper" in nodes:  # a strut may lie on any side
            skin = skin[skin[:, 1] <= skin[:, 1].min(initial=np.inf) + 4 * _PAD * self.size]
        whole = self._skin(every)
        if whole[:, 1].min() < skin[:, 1].min(initial=np.inf) - 0.1 * _PAD * self.size:
            # The lowest skin belongs to a bone further up, as a heel may.
            skin = np.vstack([skin, whole[whole[:, 1] < whole[:, 1].min() + _PAD * self.size]])
        return JointedLeg(joints, self.by_node[paw], bend, skin)

    def _ride(self, chain: list[int], parent: Joint) -> None:
        """Add the nodes of a chain that have no role. Each follows the one before it."""
        for node in chain:
            parent = self.by_node.get(node) or self._add(node, parent)

    def _nape(self) -> list[Joint]:
        nodes = self._roles.nape
        chest = next(joint for joint in reversed(self.spine) if joint.node is not None)
        step = self.size * np.array([0, 0.03, 0.04])
        if not nodes:
            neck = self._add(None, chest, "neck", self.spine[-1].point + 4 * step)
            return [neck, self._add(None, neck, "head", neck.point + 4 * step)]
        nape = [chest]
        if len(nodes) == 1:
            nape.append(self._add(None, chest, "neck", self._at(nodes[0]) - 0.2 * step))
        for node in nodes:
            nape.append(self._add(node, nape[-1]))
        return nape[1:]

    def _tail(self) -> list[Joint]:
        if not (nodes := self._roles.tail):
            return []
        tail = [self._socket(nodes[0], front=False)]
        bones = self._distinct(nodes)
        for node, pivot in zip(bones, self._tail_pivots(bones, tail[0].point), strict=True):
            tail.append(self._add(node, tail[-1], point=pivot))
        self._ride(nodes, tail.pop(0))
        # The engine knows a bone's direction and length only from the joint after it.
        reach = self._skin(nodes[-1:]) - tail[-1].point
        usual = lengths(tail[-1].point - tail[0].point) / max(len(tail) - 1, 1)
        if len(reach) and (far := lengths(reach).max()) > 1.5 * usual:
            tip = tail[-1].point + 0.7 * far * unit(reach.mean(0))
            tail.append(self._add(None, tail[-1], "tail_tip", tip))
        return tail

    def _tail_pivots(self, nodes: list[int], rump: Floats) -> Floats:
        """Bones that were drawn from tip to rump, as Rigify's are, bend at their other ends."""
        points = places(self._world, nodes)
        bones = np.diff(points, axis=0)
        along = [
            float((skin.mean(0) - point) @ bone / (bone @ bone))
            for node, point, bone in zip(nodes[1:], points[1:], bones, strict=True)
            if len(skin := self._skin_points.held_by([node]))
        ]
        if not along or np.median(along) > _REVERSED:
            return points
        first = min(lengths(bones[0]), lengths(rump - points[0]))
        return np.vstack([points[0] - first * unit(bones[0]), points[:-1]])

    def _others(self) -> None:
        """Add the face, the belly and joints outside the map; put all in the model's order."""
        roles, hosts = self._roles, self._attachments.hosts
        loose = [node for node in (*roles.body, *hosts) if node not in self.by_node]
        for node in loose:
            self._add(node, self.root)
        trunk = [joint for joint in self.spine if joint.node is not None]
        for node in loose:
            joint, line = self.by_node[node], self._tree.lineage(node)[1:]
            above = next((self.by_node[n] for n in line if n in self.by_node), self.root)
            if node in hosts:
                joint.parent = self.root if (host := hosts[node]) is None else self.by_node[host]
            elif node == roles.belly:
                nearest = min(trunk, key=lambda each: float(lengths(each.point - joint.point)))
                joint.parent = above if above in trunk else nearest
            else:
                joint.parent = above if self.head.node in line else self.head

        order = {node: place for place, node in enumerate(self._tree.parents)}
        legs = [joint for leg in self.legs for joint in leg.joints.values()]
        named = [*self.spine, *self.neck, self.head, *self.tail, *legs]
        joints = dict.fromkeys([*self.by_node.values(), *named])
        for joint in sorted(joints, key=lambda each: -1 if each.node is None else order[each.node]):
            if joint.parent is not None:
                joint.parent.children.append(joint)
