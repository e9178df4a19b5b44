"""Retargeting: from a model and its anatomy map to a skeleton that the engine can move."""
