"""Tells a tool that a harness lacks from one that it may have and that we do not imitate."""

_FILE_TOOLS = ("bash", "find", "glob", "grep", "list", "list_dir", "ls", "read", "read_file")


def is_file_tool(name: str) -> bool:
    """A profile has all its harness's file tools, so any other such name is unknown to it."""
    return name.lower() in _FILE_TOOLS
