"""The tools' names and summaries. Help shows them without importing the solver, which is slow."""

TOOL_SUMMARIES = {
    "head-aim": "Look around, nod or tilt the head.",
    "joint": "Rotate one joint.",
    "leg-ik-global": "Move a paw to a place on the stage.",
    "leg-ik-local": "Move a paw, which goes with the body.",
    "path-translation": "Crouch, sway or overshoot.",
    "spine": "Arch, twist or rear up.",
    "tail-wag": "Wag, lift or lower the tail.",
}
