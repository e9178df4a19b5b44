"""From a take to poses: its plan, the evaluator, and single frames for an editor."""
