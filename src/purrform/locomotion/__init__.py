"""The locomotion planner: from a curve to a trajectory, footsteps and goals for the whole body.

Everything here is measured in the animal's own units, so that one set of numbers serves any size.
Lengths are hip heights (h), and the time unit is sqrt(h / g), which makes gravity 1 and a squared
speed the Froude number. For a house cat, the time unit is 0.15 s and a speed of 1 is 1.5 m/s.
"""
