"""Checkpoints of the hub and its checkouts, taken around every tool call that may change files."""
