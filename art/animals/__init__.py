"""Generates a model of each species but the cat, from the table in `builds.toml`.

Lengths here are hundredths of the hip height: +Y up, nose to +Z, left at +X, and the hips at z = 0.
"""
