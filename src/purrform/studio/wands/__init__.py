"""Wands that reach the studio through its server, rather than through the page."""
