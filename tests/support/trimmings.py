"""More mutations of the head and neck, where a deer, a horse or a llama differs from a cat."""

import mutations
import numpy as np


def antlers(m):
    if (head := m.map["head"]) in m.at:
        beam = np.array([(0.07, 0.12, 0), (0.25, 0.4, -0.1), (0.4, 0.7, -0.1), (0.35, 1, 0.1)])
        for side in (1, -1):
            line = m.at[head] + m.hip * beam * (side, 1, 1)
            for node in m.add_limb("antler", head, line, 0.035 * m.hip):
                tine = m.at[node] + m.hip * np.array([(0, 0.05, 0.03), (0, 0.2, 0.3)])
                m.add_limb("tine", node, tine, 0.025 * m.hip)


def mane(m):
    """A lock of two bones on each joint of the neck, all falling to one side."""
    lock = m.hip * np.array([(0, 0.15, -0.05), (0.12, 0.15, -0.12), (0.18, -0.1, -0.15)])
    for node in [*m.map["neck"], m.map["head"]]:
        if node in m.at:
            m.add_limb("mane", node, m.at[node] + lock, 0.015 * m.hip, flat=5)


def tongue(m):
    """A jaw, with a tongue of four bones that lolls out past the nose."""
    if (head := m.map["head"]) in m.at:
        hinge = m.at[head] - (0, 0.08 * m.hip, 0)
        lips = np.array([0, hinge[1] - 0.05 * m.hip, m.points[:, 2].max()])
        (jaw,) = m.add_limb("jaw", head, [hinge, lips], 0.04 * m.hip)
        line = np.linspace((hinge + lips) / 2, lips + m.hip * np.array([0, -0.1, 0.15]), 5)
        m.add_limb("tongue", jaw, line, 0.025 * m.hip)


def long_neck(m):
    if (head := m.map["head"]) in m.at and (neck := m.map["neck"]):
        rise = m.hip * m.random.uniform(0.5, 1.1) * np.array([0, 1, 0.2])
        shifts = np.zeros((max(m.at) + 1, 3))
        for n, node in enumerate([*neck[1:], head], 1):
            shifts[m.below(node)] = rise * n / len(neck)
        m.points = m.points + np.einsum("vk,vki->vi", m.weights, shifts[m.joints])
        m.at = {node: at + shifts[node] for node, at in m.at.items()}


TRIMMINGS = (long_neck, antlers, mane, tongue)
GROUPS = (*mutations.GROUPS[:3], TRIMMINGS, *mutations.GROUPS[3:])


def mix(seed):
    """About five mutations, of these and the others."""
    random = np.random.default_rng([1, seed])
    return [random.choice(group) for group in GROUPS if random.random() < 0.4]
