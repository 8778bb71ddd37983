"""The default profile: grepglass's own tools, whose replies count all that they leave out."""

from dataclasses import replace

from grepglass.search.harnesses.default.bounded import (
    BOUNDED_PROFILE,
    MAX_REPLY_BYTES,
    bounded_tools,
)
from grepglass.search.harnesses.default.file_search import FILE_SEARCH
from grepglass.search.harnesses.default.find import FIND
from grepglass.search.harnesses.default.grep import GREP
from grepglass.search.harnesses.default.read import READ_FILE
from grepglass.search.harnesses.default.shell import SHELL
from grepglass.search.harnesses.profile import Profile, Verification

_DEFAULT = Profile(
    "default",
    "",
    Verification.OURS,
    (GREP, FIND, READ_FILE, FILE_SEARCH, SHELL),
    "grepglass's own tools",
    word_refusal=lambda refusal, call: f"Error: {refusal.message}",
)

PROFILES = (
    _DEFAULT,
    replace(
        _DEFAULT,
        name=BOUNDED_PROFILE,
        summary="as `mcp` and Ask offer them, with replies of bounded size",
        tools=bounded_tools(MAX_REPLY_BYTES),
    ),
)
