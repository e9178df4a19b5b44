"""Autodesk's FBX, binary and text."""
