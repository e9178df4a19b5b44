"""The per-frame solver: from one row of goals to one pose."""
