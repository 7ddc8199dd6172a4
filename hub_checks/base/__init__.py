"""The hub, its settings, files, git, processes, the clock and errors."""
