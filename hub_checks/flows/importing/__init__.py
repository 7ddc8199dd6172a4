"""Bringing over a Bash hub."""
