"""The MCP server: a thin front over the library, for agents."""
