"""Asking before a change to what ACCESS.md names as production."""
