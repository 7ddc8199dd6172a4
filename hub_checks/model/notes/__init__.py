"""Folders, state, access, memory and the journal."""
