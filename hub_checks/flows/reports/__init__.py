"""The documents for the client: the report and the handover. All notes reach them through `screen`."""
