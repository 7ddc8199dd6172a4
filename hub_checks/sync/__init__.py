"""Committing the hub's notes."""
