"""Secret rules and matching. The entry points are in `scan`."""
