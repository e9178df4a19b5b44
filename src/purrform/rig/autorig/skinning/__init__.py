"""Skin weights for a bare mesh, by diffusing heat from the bones of its armature."""
