"""A day of step counts, raced by avatars."""
