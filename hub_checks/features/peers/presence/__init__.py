"""Which sessions are there, on this clone and on others, and in what state."""
