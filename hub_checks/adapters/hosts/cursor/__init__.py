"""Cursor. It follows the documentation, and has not been run against the real client."""
