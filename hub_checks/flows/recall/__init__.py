"""Bringing up a note or a past session unasked: at a prompt, before an edit, and after a failure."""
