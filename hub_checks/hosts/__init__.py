"""One adapter per agent client."""
