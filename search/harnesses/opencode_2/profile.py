"""opencode 2, whose tools keep version 1's layout of matches and little else."""

from functools import partial

from grepglass.search.harnesses.opencode_2 import wording
from grepglass.search.harnesses.opencode_2.read import READ
from grepglass.search.harnesses.opencode_2.search import GLOB, GREP
from grepglass.search.harnesses.opencode_2.shell import SHELL
from grepglass.search.harnesses.profile import Profile, Verification

_TOOLS = (GREP, GLOB, READ, SHELL)

PROFILES = (
    Profile(
        "opencode-2",
        "2.2.5",
        Verification.RECORDED,
        _TOOLS,
        "as shipped",
        word_refusal=wording.word_refusal,
        word_bad_argument=partial(wording.word_bad_arguments, _TOOLS),
        word_unknown_tool=wording.word_unknown_tool,
    ),
)
