"""Toys and robots: models of rigid parts, and animals whose legs are one bone each."""
