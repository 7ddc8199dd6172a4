"""Who is editing which file, and what a session is told of it."""
