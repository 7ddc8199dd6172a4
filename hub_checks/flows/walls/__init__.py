"""Running a program inside a folder's walls, and keeping their door to the hub."""
