"""This clone's agent sessions, and which of them is calling."""
