"""What agents may run, and what waits for the owner while they are away."""
