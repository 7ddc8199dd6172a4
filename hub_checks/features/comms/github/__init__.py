"""Posting a review."""
