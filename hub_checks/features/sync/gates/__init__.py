"""What may be committed, and what may leave this machine."""
