"""What a process needs of its machine: compiling, caches and threads."""
