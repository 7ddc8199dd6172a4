"""The servers that hold repos."""
