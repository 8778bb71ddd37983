"""The default profile: grepglass's own tools, whose replies count all that they leave out."""

from grepglass.search.harnesses.default.file_search import FILE_SEARCH
from grepglass.search.harnesses.default.find import FIND
from grepglass.search.harnesses.default.grep import GREP
from grepglass.search.harnesses.default.read import READ_FILE
from grepglass.search.harnesses.default.shell import SHELL
from grepglass.search.harnesses.profile import Profile, Verification

PROFILES = (
    Profile(
        "default",
        "",
        Verification.OURS,
        (GREP, FIND, READ_FILE, FILE_SEARCH, SHELL),
        "grepglass's own tools",
        word_refusal=lambda refusal, call: f"Error: {refusal.message}",
    ),
)
