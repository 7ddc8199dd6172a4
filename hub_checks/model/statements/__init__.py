"""Whether two texts state the same fact, and whether it has changed. Rules only: hooks call no model."""
