"""Past sessions: their archive on this machine, and its index."""
