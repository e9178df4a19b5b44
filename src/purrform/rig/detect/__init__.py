"""Find a skinned quadruped's anatomy from its shape, symmetry and skin weights."""
