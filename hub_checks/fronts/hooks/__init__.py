"""The entry points that agent clients and git call."""
