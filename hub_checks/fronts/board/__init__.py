"""The board: a local page over the same functions as the commands."""
