"""Draws the cowgirl and the vampire.

A point is a complex number, measured from the ground under the body: x ahead, y down, in units
of which the square design box has 256. Angles are degrees, clockwise on the page.
"""
