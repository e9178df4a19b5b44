"""The quadruped paper's user study (sections 6 and 7): its survey, and its statistics."""
