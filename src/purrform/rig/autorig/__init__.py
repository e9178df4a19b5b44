"""Give a bare mesh of a standing quadruped a skeleton and skin weights."""
