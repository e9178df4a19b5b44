"""Clips for games. They are cut and joined as goals, so planted paws hold, and solved last."""
