"""Quaternions, filters, springs and analytic inverse kinematics."""
