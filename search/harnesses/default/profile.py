"""The default profile: it keeps the promises that harnesses break."""

from grepglass.search.harnesses.default.shell import SHELL
from grepglass.search.harnesses.profile import Evidence, Profile
from grepglass.search.tools.file_search import FILE_SEARCH
from grepglass.search.tools.find import FIND
from grepglass.search.tools.grep import GREP
from grepglass.search.tools.read import READ_FILE

PROFILES = (
    Profile(
        "default",
        "",
        Evidence.OURS,
        (GREP, FIND, READ_FILE, FILE_SEARCH, SHELL),
        "grepglass's own tools",
        word_refusal=lambda refusal, call: f"Error: {refusal.message}",
    ),
)
