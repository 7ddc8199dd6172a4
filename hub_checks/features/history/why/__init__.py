"""Tracing a line, a file or a commit to the sessions that wrote it, by content and time."""
