"""Bringing a hub up to a newer template."""
