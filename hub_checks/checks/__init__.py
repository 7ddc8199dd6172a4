"""The doctor: a pytest collection."""
