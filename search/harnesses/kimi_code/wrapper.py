"""What Kimi Code puts around a tool's output on the way to the model."""

_TIMED_TOOLS = ("Agent", "AgentSwarm", "Bash", "FetchURL", "Glob", "Grep", "WebSearch")
_FAILED = "ERROR: Tool execution failed."
_EMPTY = "Tool output is empty."


def header(tool: str, output: str, *, failed: bool, seconds: float | None) -> str:
    """What goes before `output`, or in its place if it is empty."""
    timed = seconds is not None and (tool in _TIMED_TOOLS or tool.startswith("mcp__"))
    time = f"Wall time: {seconds:.3f} seconds\n" if timed else ""
    if not output:
        return time + (
            f"<system>{_FAILED} {_EMPTY}</system>" if failed else f"<system>{_EMPTY}</system>"
        )
    return time + (f"<system>{_FAILED}</system>\n" if failed else "")


def wrap(tool: str, output: str, *, failed: bool, seconds: float | None, note: str = "") -> str:
    """The whole reply. A note, such as Read's status, comes last."""
    text = header(tool, output, failed=failed, seconds=seconds) + output
    return f"{text}\n{note}" if note else text
