"""Offscreen rendering with OpenGL: the lit stage, the cartoon look for sprites, and cameras."""
