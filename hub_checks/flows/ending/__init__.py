"""Ending an engagement: removing the hub from a machine."""
