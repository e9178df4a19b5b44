"""What a process needs of its machine: a cache for compiled kernels, and its standard input."""
