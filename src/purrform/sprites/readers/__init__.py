"""Poses from drawings: folders, grids, the template, Aseprite exports and our own output."""
