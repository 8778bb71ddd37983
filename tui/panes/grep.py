"""The Grep pane."""

from grepglass.search.pipeline import ToolKind
from grepglass.tui.notices import THE_LINE
from grepglass.tui.panes.search import SearchPane


class GrepPane(SearchPane):
    KIND = ToolKind.GREP
    PROMPT = "a pattern, a command line or a JSON call"
    INTRODUCTION = THE_LINE
    EXAMPLES = (
        (r"handle_\w+", "a pattern"),
        ("rg -n TODO src | head", "a command line"),
        ('{"tool": "grep", …}', "a call from a log"),
    )
