"""mini-swe-agent has no file tools: its model searches and reads through bash alone."""

from grepglass.search.harnesses.mini_swe_agent.bash import BASH_IN_JSON, BASH_IN_TAGS
from grepglass.search.harnesses.profile import Profile, Verification

_VERSION = "2.4.6"

PROFILES = (
    Profile(
        "mini-swe-agent",
        _VERSION,
        Verification.SOURCE,
        (BASH_IN_TAGS,),
        "with the settings for SWE-bench",
    ),
    Profile(
        "mini-swe-agent.json-replies",
        _VERSION,
        Verification.SOURCE,
        (BASH_IN_JSON,),
        "with the settings of the mini command",
    ),
)
