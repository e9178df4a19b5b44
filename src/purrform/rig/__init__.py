"""Load a model as a `Rig`: `detect` finds its anatomy, and `retarget` fits a skeleton to it."""
