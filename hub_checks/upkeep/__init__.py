"""Making, setting up, updating and importing a hub."""
