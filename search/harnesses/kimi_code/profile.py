"""Kimi Code."""

from grepglass.search.harnesses.kimi_code import wording
from grepglass.search.harnesses.kimi_code.bash import BASH
from grepglass.search.harnesses.kimi_code.glob import GLOB
from grepglass.search.harnesses.kimi_code.grep import GREP
from grepglass.search.harnesses.kimi_code.read import READ
from grepglass.search.harnesses.profile import Profile, Verification

PROFILES = (
    Profile(
        "kimi-code",
        "2.1.0",
        Verification.RECORDED,
        (GREP, GLOB, READ, BASH),
        "as shipped",
        word_refusal=lambda refusal, call: wording.FAILED + refusal.message,
        word_bad_argument=wording.bad_argument,
        word_unknown_tool=wording.unknown_tool,
        finish=wording.finish,
    ),
)
