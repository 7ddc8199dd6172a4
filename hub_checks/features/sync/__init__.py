"""Committing the hub's notes, and exchanging them with its remote."""
