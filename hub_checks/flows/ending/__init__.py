"""Ending an engagement: the handover, and removing the hub from a machine."""
