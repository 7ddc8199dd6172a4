"""The operating system: terminals, ssh, the web and helper processes."""
