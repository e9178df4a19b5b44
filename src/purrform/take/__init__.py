"""The document that a user edits, and its evaluator."""
