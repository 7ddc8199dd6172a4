"""What happens as an agent's session starts, runs and ends."""
