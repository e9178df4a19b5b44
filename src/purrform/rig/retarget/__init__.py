"""Retargeting: play the engine's motion on a model that has any bone names, axes and hierarchy.

The engine poses only one shape of skeleton, whose joints have no axes of their own. When a model is
loaded, `fit.retarget` builds such a skeleton from it, in these steps:

1. `extra_nodes` decides what each node outside the anatomy map moves with.
2. `leg_roles` picks each leg's hip, knee, hock and toes, or its shoulder, elbow, wrist and toes.
3. `canonical_skeleton` joins the nodes into the engine's shape, adding the joints that they lack.
4. `rest_pose` makes the animal stand square, and `fit` puts it on the ground at its size.

The result is a `Rig`, whose `Binding` ties each joint to a node. On export, `node_tracks` uses that
to turn the engine's poses into keys for the model's own nodes.
"""
