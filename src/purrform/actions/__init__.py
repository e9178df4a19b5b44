"""Whole-body actions, such as sitting down."""
