"""Read a glTF or GLB, append to it and write it, losing nothing."""
