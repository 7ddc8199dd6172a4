"""The tool server: the hub's commands, for any agent that speaks MCP."""
