"""One package for each capability. They import each other only as pyproject.toml allows."""
