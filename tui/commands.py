"""Everything that the user can do. The keys, the help screen and the palette all come from here."""

from typing import NamedTuple

from textual.binding import Binding, BindingType

_KEY_NAMES = {"escape": "Esc", "pageup": "PgUp", "pagedown": "PgDn"}


class Command(NamedTuple):
    key: str
    """Empty for a command that only the palette offers."""
    action: str
    title: str
    help: str = ""


ANYWHERE = (
    Command("f1", "help", "Help"),
    Command("ctrl+p", "palette", "Commands", "Every command, by name"),
    Command("f2", "pick_profile", "Switch profile", "See the same search as another agent would"),
    Command("f4", "why", "Why", "Why the agent missed the selected line, or any other"),
    Command("f6", "details", "Details", "The exact command that ran, and every warning"),
    Command("f7", "next_tab(-1)", "Previous pane"),
    Command("f8", "next_tab(1)", "Next pane"),
    Command("ctrl+t", "show_tab('sessions')", "Your agents' sessions", "Find where one was misled"),
    Command("f9", "compare", "Compare this search", "Run it under every profile"),
    Command("f12", "export_screen", "Save the screen as SVG"),
    Command("ctrl+b", "pick_backend", "Switch backend", "ripgrep, git grep, grep or Python"),
    Command("ctrl+l", "go_to", "Go to a line or page"),
    Command("ctrl+o", "edit", "Open in your editor", "At the selected line"),
    Command("ctrl+y", "copy_path", "Copy the path", "With the selected line's number"),
    Command("f10", "copy_reply", "Copy the reply", "The agent's literal text"),
    Command("ctrl+s", "save", "Save the complete result", "Shown and hidden, with no cap"),
    Command("", "copy_call", "Copy the call", "As JSON, which the Grep pane takes back"),
    Command("", "pick_theme", "Switch theme", "Dark, light or high contrast"),
    Command("", "go_home", "Back to the starting folder", "After opening another project's call"),
    Command("ctrl+q,ctrl+c", "quit", "Quit"),
)
IN_A_SEARCH = (
    Command("f3", "literal", "The agent's text", "Swap the list for the literal reply"),
    Command("f5", "rerun", "Search again"),
    Command("ctrl+n", "cross_line", "Next hidden group", "Cross the line, group by group"),
    Command("ctrl+r", "recall", "Earlier queries"),
)
IN_FIND = (Command("ctrl+g", "grep_these", "Grep these files", "Make the results Grep's scope"),)
IN_SEMANTIC = (
    Command("ctrl+f", "flip", "Flip the ranking", "Hybrid, keyword, vector; see how ranks move"),
    Command("ctrl+g", "embed_all", "Embed the whole tree", "Even a huge one, on every core"),
)
IN_COMPARE = (
    Command("f3", "flip_view", "Grid or replies", "Who sees what, or two replies side by side"),
    Command("f5", "rerun", "Compare again"),
    Command("ctrl+n", "pin", "Pin this reply", "Keep it on the left, beside the selected one"),
    Command("ctrl+f", "next_kind", "Next kind of call", "Grep, find, read or a command line"),
)
IN_SESSIONS = (
    Command("ctrl+n", "next_finding", "Next finding", "Likeliest first; n and p go either way"),
    Command(
        "f4", "ever_seen", "Did it ever see…", "Any file or line, and the calls that missed it"
    ),
    Command("f3", "logged_text", "The agent's text", "The selected reply or message, as logged"),
    Command("ctrl+f", "follow", "Follow the session", "Stay on the newest call as the log grows"),
    Command("ctrl+g", "choose_tree", "Replay on another tree", "For a log from another machine"),
    Command("ctrl+r", "choose_commit", "Replay at a commit", "On the files as they were then"),
    Command("f5", "reload", "Look again", "List the sessions, or replay this one, afresh"),
    Command("escape", "back", "Back", "To the timeline, then to the list of sessions"),
)
IN_ASK = (
    Command("f5", "ask", "Ask again"),
    Command("ctrl+n", "next_citation", "Next citation"),
    Command("escape", "cancel", "Cancel the investigation", "What was inspected is kept"),
)


def bindings(*commands: Command) -> list[BindingType]:
    return [Binding(c.key, c.action, c.title, show=False) for c in commands if c.key]


def key_name(key: str) -> str:
    """`F1`, `^P`, `Esc`."""
    first = key.partition(",")[0]
    if first.startswith("ctrl+"):
        return "^" + first.removeprefix("ctrl+").upper()
    return _KEY_NAMES.get(first) or (first.capitalize() if len(first) > 1 else first)
