"""Where search finds its model."""

from ..store import Record

# In .local. For each revision of the model, the path of each of its files.
MODEL_FILES = Record("", dict[str, dict[str, str]])
