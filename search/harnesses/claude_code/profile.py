"""Claude Code, with its search tools switched on, and as shipped: without them."""

from grepglass.search.harnesses.claude_code import wording
from grepglass.search.harnesses.claude_code.glob import GLOB
from grepglass.search.harnesses.claude_code.grep import GREP
from grepglass.search.harnesses.claude_code.read import READ
from grepglass.search.harnesses.profile import Evidence, Profile

_MAIN = Profile(
    "claude-code",
    "2.1.358",
    Evidence.RECORDED,
    (GREP, GLOB, READ),
    "with Grep and Glob switched on",
    word_bad_argument=wording.bad_argument,
    word_unknown_tool=wording.unknown_tool,
)

PROFILES = (_MAIN,)
