"""Read a GLB of clips as a game would: from its keys, its skin and the JSON beside it."""

import copy
import json
from functools import cached_property

import numpy as np
from readers import Player
from scipy.interpolate import make_interp_spline
from scipy.spatial.transform import Rotation

from purrform.formats.gltf.reader import read_gltf

LEGS = ("LH", "LF", "RH", "RF")


class Game:
    """Points are in hip heights, with the ground at y = 0 and the animal starting along +Z."""

    def __init__(self, path):
        self.path, self.document = path, read_gltf(path)
        self.facts = json.loads(path.with_suffix(".json").read_text())
        self.clips = self.facts["clips"]
        up, forward = np.array([self.facts["up"], self.facts["forward"]])
        self.axes = np.array([np.cross(up, forward), up, forward]) / self.facts["hip_height"]
        self.players = {name: Player(path, name, self.document) for name in self.clips}
        self._played = {}

    def played(self, name):
        """Each node's matrix at each key, and the course along which a game takes the animal."""
        if name not in self._played:
            player, clip = self.players[name], self.clips[name]
            self._played[name] = player.matrices(player.times), self._course(clip, player.times)
        return self._played[name]

    def _course(self, clip, times):
        if not self.facts["in_place"]:
            return np.zeros((len(times), 3)), Rotation.identity(len(times))
        if "course" in clip:
            course = np.array(clip["course"])
            return course[:, :3] @ self.axes.T, yaws(course[:, 3])
        turns = yaws(clip["turn"] * times / times[-1])
        halfway = yaws(clip["turn"] * (times[1:] + times[:-1]) / 2 / times[-1])
        steps = halfway.apply(self.axes @ clip["velocity"]) * np.diff(times)[:, None]
        return np.vstack([np.zeros(3), steps.cumsum(axis=0)]), turns

    def _seen(self, name, points):
        places, turns = self.played(name)[1]
        points = (points - self.facts["origin"]) @ self.axes.T
        return points @ turns.as_matrix().swapaxes(1, 2) + places[:, None]

    def joints(self, name):
        """(keys, joints, 3), for the joints that move skin."""
        return self._seen(name, self.played(name)[0][..., :3, 3][:, np.unique(self._skin[0])])

    def next_joints(self, name, following):
        """The joints of a clip that is played from where another ends."""
        clip = self.clips[name]
        turn = yaws([clip["turn"]]).as_matrix()[0]
        return self.joints(following) @ turn.T + self.axes @ clip["travel"]

    @cached_property
    def _skin(self):
        """Each vertex's four nodes, its place in each one's frame, and its weights."""
        read, parts = self.document.accessor, []
        for node in (node for node in self.document.json["nodes"] if "skin" in node):
            skin = self.document.json["skins"][node["skin"]]
            inverse = read(skin["inverseBindMatrices"]).reshape(-1, 4, 4)
            for primitive in self.document.json["meshes"][node["mesh"]]["primitives"]:
                points, slots, weights = (
                    read(primitive["attributes"][name])
                    for name in ("POSITION", "JOINTS_0", "WEIGHTS_0")
                )
                slots = np.where(weights > 0, slots, slots[:, :1])
                local = np.einsum("vj,vkji->vki", np.insert(points, 3, 1, axis=1), inverse[slots])
                parts.append((np.array(skin["joints"])[slots], local, weights))
        return [np.concatenate(each) for each in zip(*parts, strict=True)]

    def vertices(self, name, which, keys=slice(None)):
        nodes, local, weights = (each[which] for each in self._skin)
        matrices = self.played(name)[0][keys, :, :3][:, nodes]
        return np.einsum("fvkij,vkj->fvi", matrices, local * weights[..., None])

    def find_soles(self, stand="idle-loop"):
        """Some vertices under each paw, found in a clip that starts on all four."""
        points = self.vertices(stand, slice(None), slice(1))[0] - self.facts["origin"]
        x, y, z = (points @ self.axes.T).T
        low = y < 0.05
        front = z > (z[low].min() + z[low].max()) / 2
        paws = [low & ((x > 0) == (leg[0] == "L")) & (front == (leg[1] == "F")) for leg in LEGS]
        return [np.flatnonzero(paw)[:: max(1, paw.sum() // 40)] for paw in paws]

    def sole(self, name, which):
        return self._seen(name, self.vertices(name, which))

    def footing(self, name, soles):
        """How far a paw slides in one of its declared contacts, and hovers, at the worst."""
        times, slides, hovers = self.players[name].times, [0.0], [0.0]
        for leg, which in zip(LEGS, soles, strict=True):
            sole = self.sole(name, which)
            for down, up in self.clips[name]["contacts"][leg]:
                edge = min(0.15 * (up - down), 0.03)
                held = sole[(times >= down + edge * (down > 0)) & (times <= up - edge)]
                if len(held) > 1:
                    heights = held[..., 1]
                    touching = heights < heights.min(axis=1, keepdims=True) + 0.02
                    moves = np.linalg.norm(np.diff(held[..., ::2], axis=0), axis=2)
                    slides.append(np.where(touching[1:], moves, np.inf).min(axis=1).sum())
                    hovers.append(abs(heights.min(axis=1)).max())
        return max(slides), max(hovers)

    def mix(self, first, second):
        """Add two loops as a blend tree plays them at half and half, and give the new name."""
        name, pair = f"{first}+{second}", [self.clips[first], self.clips[second]]
        phases = np.linspace(0, 1, max(clip["frames"] for clip in pair) + 1)

        def mean(value):
            return np.mean([value(clip) for clip in pair], axis=0)

        def sampled(source, target):
            keys = self.players[source].tracks[target]
            return make_interp_spline(np.linspace(0, 1, len(keys)), keys, 1)(phases)

        def shared(leg):
            a, b = (np.divide(clip["contacts"][leg], clip["duration"]) for clip in pair)
            spans = [(max(x[0], y[0]), min(x[1], y[1])) for x in a for y in b]
            return [(down * duration, up * duration) for down, up in spans if down < up]

        duration, player = mean(lambda clip: clip["duration"]), copy.copy(self.players[first])
        player.times, player.tracks = phases * duration, {}
        for target in self.players[first].tracks:
            a, b = sampled(first, target), sampled(second, target)
            if target[1] == "rotation":
                b *= np.sign((a * b).sum(axis=1, keepdims=True))
            player.tracks[target] = (a + b) / 2
        self.players[name] = player
        self.clips[name] = {
            "velocity": mean(lambda clip: clip["velocity"]),
            "turn": duration * mean(lambda clip: clip["turn"] / clip["duration"]),
            "contacts": {leg: shared(leg) for leg in LEGS},
        }
        return name

    def join(self, name, following):
        """The gap between two clips; and the jolt across it, over the worst on either side."""
        first, second = self.joints(name), self.next_joints(name, following)
        gap = np.linalg.norm(first[-1] - second[0], axis=1).max()
        around = np.concatenate([first[-5:], second[1:5]])
        jolts = np.linalg.norm(np.diff(around, 2, axis=0), axis=2).max(axis=1)
        return gap, jolts[3] / max(np.delete(jolts, 3).max(), 0.002)


def yaws(degrees):
    return Rotation.from_rotvec(np.outer(degrees, (0, 1, 0)), degrees=True)
