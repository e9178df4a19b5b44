"""Footstep planning: gait selection, the contact schedule, foot locking and swing trajectories."""
