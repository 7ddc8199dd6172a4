"""Finding and running a hub's monitors, and recording what changed."""
