"""Claude Code, with its search tools switched on, and as shipped: without them."""

from dataclasses import replace

from grepglass.search.harnesses.claude_code import wording
from grepglass.search.harnesses.claude_code.bash import bash_tool
from grepglass.search.harnesses.claude_code.earlier import EARLIER_TOOLS
from grepglass.search.harnesses.claude_code.glob import GLOB
from grepglass.search.harnesses.claude_code.grep import GREP
from grepglass.search.harnesses.claude_code.read import READ
from grepglass.search.harnesses.claude_code.settings import SETTINGS
from grepglass.search.harnesses.profile import Profile, Verification
from grepglass.search.shell.settings import ShellSettings

_SHELL = ShellSettings(name="/bin/bash: line 1", zsh_name="(eval)")
_MAIN = Profile(
    "claude-code",
    "2.1.358",
    Verification.RECORDED,
    (replace(GREP, offered=False), replace(GLOB, offered=False), READ, bash_tool(_SHELL)),
    "with Grep and Glob switched on",
    word_bad_argument=wording.bad_argument,
    word_unknown_tool=wording.unknown_tool,
    earlier_tools=EARLIER_TOOLS,
    settings=SETTINGS,
    bytes_per_token=2.85,  # Real sessions' logged usage gives 2.7 to 3.0.
)

PROFILES = (
    _MAIN,
    replace(
        _MAIN,
        name="claude-code.shell-search",
        summary="as shipped: grep is ugrep and find is bfs, in Bash",
        is_as_shipped=True,
        prefers_grep=True,
        tools=(READ, bash_tool(replace(_SHELL, grep_is_ugrep=True, find_is_bfs=True))),
    ),
)
