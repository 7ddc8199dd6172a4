"""The entry point of agent hooks."""
