"""The commands of bin/hub."""
