"""Search over a hub's notes, by keyword and by meaning."""
