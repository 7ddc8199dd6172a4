"""The ways in: each parses a request, calls the layers below, and renders the result."""
