"""The comms desk: what comes in from the forge and the chat service, and the gate on what goes out."""
