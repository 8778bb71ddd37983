"""Everything that the user can do. The keys, the menu, the help and the palette come from here."""

from typing import NamedTuple

from textual.binding import Binding, BindingType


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
    priority: bool = False
    """Whether its keys work even in a text field that has its own use for them."""
    repeats: bool = False
    """Whether the menu stays open afterwards, so that the letter can be pressed again."""

    @property
    def action(self) -> str:
        return self.call or self.name

    @property
    def binding(self) -> Binding:
        # A command with no key still needs a binding, so that the settings can give it one.
        keys = self.keys or f"no-key-for-{self.name}"
        return Binding(keys, self.action, show=False, priority=self.priority, id=self.name)


def bindings(*commands: Command) -> list[BindingType]:
    return [command.binding for command in commands]


MENU = Command("menu", "ctrl+x", "", "Key menu", "Every command on one letter", priority=True)
HELP = Command("help", "f1", "?", "Help")
PALETTE = Command("palette", "ctrl+p", "p", "Commands", "Every command, by name")
OPEN_FILE = Command(
    "open_file", "ctrl+d", "f", "Open a file", "By a few letters of its name", priority=True
)
PICK_PROFILE = Command("pick_profile", "f2", "a", "Switch profile", "Search as another agent would")
WHY = Command("why", "f4", "w", "Why", "Why the agent missed the selected line, or any other")
DETAILS = Command("details", "f6", "d", "Details", "The exact command that ran, and every warning")
PREVIOUS_PANE = Command("previous_pane", "f7", "[", "Previous pane", call="next_tab(-1)")
NEXT_PANE = Command("next_pane", "f8", "]", "Next pane", call="next_tab(1)")
COMPARE = Command("compare", "f9", "c", "Compare this search", "Run it under every profile")
QUIT = Command("quit", "ctrl+q,ctrl+c", "q", "Quit")


def _go_to_tab(tab: str, keys: str, letter: str, summary: str) -> Command:
    title = f"Go to {tab.capitalize()}"
    return Command(f"show_{tab}", keys, letter, title, summary, call=f"show_tab('{tab}')")


GO_TO_TAB = (
    _go_to_tab("find", "", "1", "Files by name, age and size"),
    _go_to_tab("grep", "", "2", "Lines that match a pattern, a command line or a pasted call"),
    _go_to_tab("semantic", "", "3", "Files ranked by keywords and by meaning"),
    _go_to_tab("compare", "", "4", "One search under every profile, or their blind spots"),
    _go_to_tab("sessions", "ctrl+t", "5", "Your agents' logged searches, and what they cost"),
    _go_to_tab("ask", "", "6", "A question, answered with checked citations"),
)
ANYWHERE = (
    MENU,
    HELP,
    PALETTE,
    OPEN_FILE,
    PICK_PROFILE,
    WHY,
    DETAILS,
    COMPARE,
    PREVIOUS_PANE,
    NEXT_PANE,
    Command("pick_backend", "ctrl+b", "b", "Switch backend", "ripgrep, git grep, grep or Python"),
    Command("pick_shell", "", "z", "Switch shell", "Read command lines as bash or as zsh would"),
    Command("go_to", "ctrl+l", "l", "Go to a line or page"),
    Command("edit", "ctrl+o", "o", "Open in your editor", "At the selected line"),
    Command("copy_path", "ctrl+y", "y", "Copy the path", "With the selected line's number"),
    Command("copy_reply", "f10", "Y", "Copy the reply", "The agent's literal text"),
    Command("copy_call", "", "j", "Copy the call", "As JSON, which the Grep pane takes back"),
    Command("save", "ctrl+s", "s", "Save the whole result", "Shown and hidden, with no cap"),
    Command("export_screen", "f12", "S", "Save the screen as SVG", priority=True),
    Command("grow_viewer", "", "<", "Larger viewer", call="move_split(-1)", repeats=True),
    Command("shrink_viewer", "", ">", "Smaller viewer", call="move_split(1)", repeats=True),
    Command("pick_theme", "", "t", "Switch theme", "Dark, light or high contrast"),
    Command("go_home", "", "h", "Back to your folder", "After opening another project's call"),
    QUIT,
    *GO_TO_TAB,
)

REPLY_TEXT = Command("reply_text", "f3", "v", "The agent's text", "Its literal reply, or the list")
RERUN = Command("rerun", "f5", "r", "Search again")
NEXT_GROUP = Command("next_group", "ctrl+n", "n", "Next hidden group", "What the agent did not get")
IN_A_SEARCH = (REPLY_TEXT, RERUN, NEXT_GROUP, Command("history", "ctrl+r", "e", "Earlier queries"))

GREP_THESE = Command("grep_these", "ctrl+g", "g", "Grep these files", "Make them Grep's scope")
IN_FIND = (GREP_THESE,)

NEXT_RANKING = Command(
    "next_ranking", "ctrl+f", "m", "Next ranking", "Hybrid, keyword or vector; see how ranks move"
)
EMBED_ALL = Command("embed_all", "ctrl+g", "g", "Embed the whole tree", "Even a huge one")
IN_SEMANTIC = (NEXT_RANKING, EMBED_ALL)

FLIP_VIEW = Command("flip_view", "f3", "v", "Grid or replies", "Who sees what, or two replies")
PIN = Command("pin", "ctrl+n", "n", "Pin this reply", "Keep it beside the selected one")
NEXT_KIND = Command("next_kind", "ctrl+f", "m", "Next kind of call", "Grep, find, read or shell")
CHOOSE_AGENTS = Command("choose_agents", "ctrl+g", "g", "Your agents", "Keep only those you use")
IN_COMPARE = (FLIP_VIEW, RERUN._replace(title="Compare again"), PIN, NEXT_KIND, CHOOSE_AGENTS)

RELOAD = Command("reload", "f5", "r", "Look again", "List the sessions, or replay this one, afresh")
BACK = Command("back", "escape", "", "Back", "To the whole timeline, and then to the list")
OVERVIEW = Command("overview", "f3", "v", "Overview or list", "What search cost in these sessions")
SORT = Command("sort", "ctrl+n", "n", "Sort by the next column")
IN_SESSION_LIST = (OVERVIEW, SORT, RELOAD, BACK)

SWITCH_PART = Command("switch_part", "t", "T", "Summary or timeline", "The same finding in each")
SEARCH_TIMELINE = Command("search_timeline", "slash", "/", "Search the timeline")
ONLY_PROBLEMS = Command(
    "only_problems", "f", "k", "Only problem calls", "Empty, failed, capped or costly"
)
COPY_FINDING = Command("copy_finding", "c", "C", "Copy the finding", "As Markdown, secrets masked")
EVER_SEEN = Command("ever_seen", "f4", "w", "Did it ever see…", "A file, a line or a piece of text")
REPLAY_DETAILS = Command(
    "replay_details", "i", "i", "Replay's details", "The commits, and what differs"
)
CHOOSE_TREE = Command(
    "choose_tree", "ctrl+g", "g", "Replay on another tree", "Your checkout of its project"
)
IN_A_SESSION = (
    Command("next_finding", "ctrl+n,n", "n", "Next finding", call="step_to_finding(1)"),
    Command("previous_finding", "p,N", "N", "Previous finding", call="step_to_finding(-1)"),
    SWITCH_PART,
    SEARCH_TIMELINE,
    ONLY_PROBLEMS,
    COPY_FINDING,
    EVER_SEEN,
    Command("choose_patch", "P", "P", "Compare with a patch", "Which lines of the fix it saw"),
    Command("read_file", "right,l", "u", "Read the file", "As it was at the selected call"),
    Command("logged_text", "f3", "v", "The agent's text", "The selected entry, as logged"),
    REPLAY_DETAILS,
    Command("follow", "ctrl+f", "m", "Follow the session", "Stay on the newest call"),
    CHOOSE_TREE,
    Command("choose_commit", "ctrl+r", "e", "Replay from a commit"),
    RELOAD,
    BACK,
)

NEXT_CITATION = Command("next_citation", "ctrl+n", "n", "Next citation")
CANCEL = Command("cancel", "escape", "", "Cancel the question", "What was inspected is kept")
IN_ASK = (Command("ask", "f5", "r", "Ask again"), NEXT_CITATION, CANCEL)

SEARCH_FILE = Command("search_file", "slash", "", "Search this file", "Capitals make case matter")
NEXT_MATCH = Command("next_match", "n", "", "Next match", "With no search, the agent's next page")
PREVIOUS_MATCH = Command("previous_match", "N", "", "Previous match")
NEXT_PAGE = Command(
    "next_page", "right_square_bracket", "", "The agent's next page", call="turn_page(1)"
)
PREVIOUS_PAGE = Command(
    "previous_page", "left_square_bracket,p", "", "The agent's previous page", call="turn_page(-1)"
)
GO_TO_LINE = Command("go_to_line", "g,colon", "", "Go to a line or page", call="app.go_to")
TOGGLE_WRAP = Command("toggle_wrap", "w", "", "Wrap long lines, or cut them")
IN_THE_VIEWER = (
    SEARCH_FILE,
    NEXT_MATCH,
    PREVIOUS_MATCH,
    NEXT_PAGE,
    PREVIOUS_PAGE,
    GO_TO_LINE,
    TOGGLE_WRAP,
)

BY_PLACE = {
    "Grep": IN_A_SEARCH,
    "Find": (*IN_A_SEARCH, *IN_FIND),
    "Semantic": (*IN_A_SEARCH, *IN_SEMANTIC),
    "Compare": IN_COMPARE,
    "the list of sessions": IN_SESSION_LIST,
    "a session": IN_A_SESSION,
    "Ask": IN_ASK,
    "the viewer": IN_THE_VIEWER,
}
"""The commands that work in each place, besides those that work anywhere."""
