"""The built-in checks. The first line of a docstring is the title that the doctor prints."""
