"""OpenClaw. It offers no grep and no find, and its caps follow the model's context window."""

import json
from dataclasses import replace

from grepglass.search.harnesses.kit.arguments import is_file_tool
from grepglass.search.harnesses.kit.wording import type_name
from grepglass.search.harnesses.openclaw import library
from grepglass.search.harnesses.openclaw.ls import LS
from grepglass.search.harnesses.openclaw.read import POSITION_ARGUMENTS, READ, OpenClawRead
from grepglass.search.harnesses.openclaw.shell import EXEC
from grepglass.search.harnesses.pi.validation import not_found, validation_report
from grepglass.search.harnesses.profile import Profile, Verification
from grepglass.search.model import Call
from grepglass.search.pipeline.params import ArgumentError, ArgumentProblem
from grepglass.search.pipeline.tool import Refusal, ToolKind

_VERSION = "2026.9.6"
_TOOLS = (READ, LS, EXEC)


def _word_refusal(refusal: Refusal, call: Call) -> str:
    report = {"status": "error", "tool": call.tool, "error": refusal.message}
    return json.dumps(report, indent=2, ensure_ascii=False)


def _fault_words(error: ArgumentError) -> str | None:
    param = error.param
    wanted = "integer" if param.name in POSITION_ARGUMENTS else type_name(param.type)
    words = {ArgumentProblem.MISSING: f"must have required properties {param.name}"}
    words[ArgumentProblem.TYPE] = f"must be {wanted}"
    if param.minimum is not None:
        words[ArgumentProblem.TOO_SMALL] = f"must be >= {param.minimum}"
    return words.get(error.problem)


_OPENCLAW = Profile(
    "openclaw",
    _VERSION,
    Verification.RECORDED,
    _TOOLS,
    "a model with a window of 1,000,000 tokens",
    word_refusal=_word_refusal,
    word_bad_argument=validation_report(_TOOLS, _fault_words),
    word_unknown_tool=lambda call: not_found(call) if is_file_tool(call.tool) else None,
)

_SMALLER = replace(
    _OPENCLAW, tools=(replace(READ, run=OpenClawRead(50 * 1024)), LS, EXEC)
).with_behaviour(
    {kind: {"output_limit": 32_000} for kind in (ToolKind.READ, ToolKind.LIST, ToolKind.SHELL)},
    name="openclaw.128k",
    summary="a model with a window of 128,000 tokens",
)

_LIBRARY = Profile(
    "openclaw.library",
    _VERSION,
    Verification.RECORDED,
    (library.GREP, library.FIND, LS, replace(READ, run=OpenClawRead(None))),
    "the tools of its session library, called directly",
).with_behaviour({kind: {"output_limit": None} for kind in (ToolKind.READ, ToolKind.LIST)})

PROFILES = (_OPENCLAW, _SMALLER, _LIBRARY)
