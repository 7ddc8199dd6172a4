"""Keeping secrets, and handing them to a command without showing them."""
