"""The operations that the CLI, the MCP server and the dashboard share."""
