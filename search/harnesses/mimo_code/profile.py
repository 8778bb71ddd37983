"""MiMo Code, a fork of opencode. It is known from its source alone: no reply was recorded."""

from dataclasses import replace

from grepglass.search.errors import ErrorKind
from grepglass.search.harnesses.mimo_code.bash import BASH
from grepglass.search.harnesses.opencode import read as opencode
from grepglass.search.harnesses.opencode.earlier import GLOB, GREP
from grepglass.search.harnesses.profile import Profile, Verification
from grepglass.search.pipeline.context import Context
from grepglass.search.pipeline.params import Args, Param, Role
from grepglass.search.pipeline.tool import Answer, Refusal


def _read(args: Args, context: Context) -> Answer:
    least = context.behaviour.line_base
    if args["offset"] is not None and args["offset"] < least:
        raise Refusal(ErrorKind.BAD_ARGUMENT, f"offset must be greater than or equal to {least}")
    return opencode.OpencodeRead("file_path", drops_mark=False)(args, context)


_READ = replace(
    opencode.READ,
    params=(
        Param("file_path", role=Role.PATH, required=True),
        Param("offset", int, role=Role.OFFSET),
        Param("limit", int, role=Role.LIMIT, minimum=0),
    ),
    run=_read,
)

PROFILES = (
    Profile("mimo-code", "0.1.16", Verification.SOURCE, (GREP, GLOB, _READ, BASH), "never run"),
)
