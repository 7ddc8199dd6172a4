"""The hub itself, its config, git, files and processes."""
