"""The MCP server. Like the commands in `client`, it uses only the API."""
