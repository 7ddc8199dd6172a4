"""The runtime and pytest plugin of a hub. Imports nothing, because every hook loads it."""
