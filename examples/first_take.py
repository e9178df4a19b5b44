"""Send the cat round a bend, over a jump and across a platform, and write it as a GLB.

Run with `uv run python examples/first_take.py [OUTPUT]`. Any suffix that Purrform writes will do.
"""

import sys

import numpy as np

import purrform

output = sys.argv[1] if len(sys.argv) > 1 else "cat.glb"

# A quarter circle at a walk, then a straight line at a trot. Points are x, y (up) and z, in metres.
angles = np.linspace(0, np.pi / 2, 60)
points = np.column_stack([1.5 * np.cos(angles) - 1.5, 0 * angles, 1.5 * np.sin(angles)])
bend = purrform.curve_from_points(np.linspace(0, 4, 60), points)
straight = purrform.curve_from_points([0, 5], [[0, 0, 0], [0, 0, 7.5]])

take = (
    purrform.Take(
        stage=purrform.Stage((purrform.Block(-6.5, 1.5, length=2, width=1.6, height=0.3),))
    )
    .with_path(bend)
    .with_path(straight, join="extend", jumps=[purrform.Jump(at=1.3, height=0.3)])
)
plan = purrform.plan(take)
print(" > ".join(span.name for span in plan.gaits))

positions, _ = plan.pose([plan.duration]).world()
head = plan.rig.skeleton.names.index("head")
print("The head ends at", positions[0, head].round(2))

for note in (*plan.notes, *purrform.write(plan, output)):
    print(note)
print("Wrote", output)
