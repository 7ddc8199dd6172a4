"""Messages: their queue, handing them to a session, and waking it."""
