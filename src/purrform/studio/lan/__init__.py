"""`--lan`: a second listener, on which a paired phone can perform and do nothing else."""
