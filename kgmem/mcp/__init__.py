"""A memory as a Model Context Protocol server. Needs the extra `[mcp]`."""
