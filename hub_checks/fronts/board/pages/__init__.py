"""A module for each page. Its `values` go to the template of the same name."""
