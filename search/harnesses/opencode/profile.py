"""opencode: grep, glob, a read that also lists folders, and bash."""

from grepglass.search.harnesses.opencode.arguments import word_bad_argument, word_unknown_tool
from grepglass.search.harnesses.opencode.bash import BASH
from grepglass.search.harnesses.opencode.earlier import EARLIER_TOOLS
from grepglass.search.harnesses.opencode.read import READ
from grepglass.search.harnesses.opencode.search import GLOB, GREP
from grepglass.search.harnesses.opencode.settings import SETTINGS
from grepglass.search.harnesses.profile import Profile, Verification

PROFILES = (
    Profile(
        "opencode",
        "1.19.5",
        Verification.RECORDED,
        (GREP, GLOB, READ, BASH),
        "as shipped",
        word_bad_argument=word_bad_argument,
        word_unknown_tool=word_unknown_tool,
        settings=SETTINGS,
        earlier_tools=EARLIER_TOOLS,
    ),
)
