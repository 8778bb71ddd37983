"""dsh, as shipped and with its glob's sampling switched on."""

from dataclasses import replace

from grepglass.search.harnesses.dsh import wording
from grepglass.search.harnesses.dsh.bash import BASH
from grepglass.search.harnesses.dsh.glob import GLOB, SAMPLING_GLOB
from grepglass.search.harnesses.dsh.grep import GREP
from grepglass.search.harnesses.dsh.read import READ
from grepglass.search.harnesses.dsh.spills import cut_large_result
from grepglass.search.harnesses.dsh.view import VIEW_FILE, VIEW_FOLDER
from grepglass.search.harnesses.profile import Profile, Verification

_MAIN = Profile(
    "dsh",
    "0.1.0-rc.8",
    Verification.RECORDED,
    (GREP, GLOB, READ, VIEW_FOLDER, VIEW_FILE, BASH),
    "its headless profile",
    word_refusal=lambda refusal, call: wording.ERROR + refusal.message,
    word_bad_argument=wording.bad_argument,
    word_unknown_tool=wording.unknown_tool,
    finish=cut_large_result,
)

PROFILES = (
    _MAIN,
    replace(
        _MAIN,
        name="dsh.sample",
        summary="a capped glob is sampled across top-level folders",
        tools=tuple(SAMPLING_GLOB if tool is GLOB else tool for tool in _MAIN.tools),
    ),
)
