"""Notifications on the desktop, on a phone and in chat."""
