"""What a change does to tests and to code, read from the source without running it."""
