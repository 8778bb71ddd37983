"""Everything that the user can do. The keys, the menu and the help all come from here.

A command has one meaning. It runs on the first of these that has its action: the viewer if that
has the focus, the pane in front, and the app.
"""

from typing import NamedTuple


class Command(NamedTuple):
    name: str
    """What the settings call the command. Its action has this name too, unless `call` is given."""
    keys: str
    """Its direct keys as Textual names them, with commas between. It may have none."""
    letter: str
    """The key that runs it after the menu key. Every terminal passes these on."""
    title: str
    help: str = ""
    call: str = ""
    repeats: bool = False
    """Whether the menu stays open afterwards, so that the letter can be pressed again."""

    @property
    def action(self) -> str:
        return self.call or self.name


KeyHint = tuple[Command | str, str]
"""A command, or a fixed key as Textual names it, and a word or two on what it does."""

NEXT = Command("next", "ctrl+n,n", "n", "Next", "Group, match, page or finding")
PREVIOUS = Command("previous", "ctrl+p,N", "N", "Previous")
WHY = Command("why", "f4", "w", "Why", "Why the agent did not see a line")
REPLY_TEXT = Command("reply_text", "f3", "v", "The agent's text", "Exactly what it was sent")
DETAILS = Command("details", "f6", "d", "Details", "What ran, warnings and scores")
RERUN = Command("rerun", "f5", "r", "Run again")
SEARCH = Command("search", "slash", "/", "Search", "In the file or the list")
ZOOM = Command("zoom", "ctrl+f", "z", "Full screen", "Give the viewer all the room")
COPY = Command("copy", "ctrl+y", "y", "Copy", "The place, lines, text or finding")
ON_WHAT_IS_SHOWN = (
    NEXT,
    PREVIOUS,
    WHY,
    REPLY_TEXT,
    DETAILS,
    RERUN,
    SEARCH,
    ZOOM,
    COPY,
    Command("edit", "ctrl+o", "o", "Open in your editor"),
    Command("save", "ctrl+s", "s", "Save every result", "Shown and hidden, with no cap"),
    Command("history", "ctrl+r", "e", "Earlier queries"),
)

EARLIER_CALL = Command("earlier_call", "shift+left", "<", "A call earlier", repeats=True)
LATER_CALL = Command("later_call", "shift+right", ">", "A call later", repeats=True)
NEVER_SEEN = Command("never_seen", "ctrl+g", "u", "Only what it never saw")
LEAVE = Command("leave", "ctrl+l", "h", "Leave the session", "Back to your own files")
ON_A_LENS = (EARLIER_CALL, LATER_CALL, NEVER_SEEN, LEAVE)

MENU = Command("menu", "ctrl+x", "", "Key menu", "Every command on one letter")
HELP = Command("help", "f1", "?", "Help")
OPEN_FILE = Command("open_file", "ctrl+d", "f", "Open a file", "By a few letters of its name")
PICK_PROFILE = Command("pick_profile", "f2", "a", "Switch agent", "Search with another's tools")
EXPORT_SCREEN = Command("export_screen", "f12", "S", "Save the screen", "As SVG")
QUIT = Command("quit", "ctrl+q,ctrl+c", "q", "Quit")
ON_THE_APP = (
    OPEN_FILE,
    PICK_PROFILE,
    Command("pick_backend", "ctrl+b", "b", "Switch backend", "Or the shell that reads commands"),
    Command("pick_theme", "", "t", "Switch theme"),
    EXPORT_SCREEN,
    MENU,
    HELP,
    QUIT,
)


def _show(tab: str, keys: str, letter: str, summary: str) -> Command:
    return Command(f"show_{tab}", keys, letter, tab.capitalize(), summary, f"show_tab('{tab}')")


SHOW_COMPARE = _show("compare", "f9", "4", "This search, as each agent makes it")
ON_THE_TABS = (
    _show("find", "", "1", "Files by name"),
    _show("grep", "", "2", "Lines that match a pattern"),
    _show("semantic", "", "3", "Files by keywords and by meaning"),
    SHOW_COMPARE,
    _show("sessions", "ctrl+t", "5", "What your agents saw and changed"),
    _show("ask", "", "6", "An answer with checked citations"),
    Command("previous_pane", "f7", "[", "Previous pane", call="next_tab(-1)"),
    Command("next_pane", "f8", "]", "Next pane", call="next_tab(1)"),
)
ANYWHERE = (*ON_WHAT_IS_SHOWN, *ON_A_LENS, *ON_THE_APP, *ON_THE_TABS)

GREP_THESE = Command("grep_these", "", "G", "Grep these files")
EMBED_ALL = Command("embed_all", "", "E", "Embed the whole tree", "Even a huge one")
CHOOSE_AGENTS = Command("choose_agents", "", "A", "Your agents", "Compare only those that you use")

GO_TO_LINE = Command("go_to_line", "g,colon", "l", "Go to a line or page")
TOGGLE_WRAP = Command("toggle_wrap", "w", "W", "Wrap or cut long lines")
IN_THE_VIEWER = (GO_TO_LINE, TOGGLE_WRAP)

SORT = Command("sort", "", "O", "Order by the next column", repeats=True)
IN_SESSION_LIST = (SORT,)

PLAY = Command("play", "space", "g", "Play or pause", "Move through the session, call by call")
CHOOSE_TREE = Command("choose_tree", "", "T", "Replay on other files", "A folder, ZIP or commit")
IN_A_SESSION = (
    PLAY,
    Command("choose_patch", "", "P", "Compare with a patch", "Which lines of the fix it saw"),
    CHOOSE_TREE,
)

BY_PLACE = {
    "Find": (GREP_THESE,),
    "Semantic": (EMBED_ALL,),
    "Compare": (CHOOSE_AGENTS,),
    "the list of sessions": IN_SESSION_LIST,
    "a session": IN_A_SESSION,
    "the viewer": IN_THE_VIEWER,
}
"""The commands that work in each place, besides those that work anywhere."""
