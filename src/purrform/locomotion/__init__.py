"""From a curve to steps, and from steps to poses.

Everything here is measured in the animal's own units, so that one set of numbers serves any size:
lengths in hip heights (h), and time in beats of sqrt(h / g), which makes gravity 1 and a squared
speed the Froude number. For a house cat, a beat is 0.15 s and speed 1 is 1.5 m/s.
"""
