"""The file formats of 3D models."""
