"""Generates the built-in cat. Lengths here are millimetres: +Y up, nose to +Z, left at +X."""
