"""pi. It offers `read` and `bash`; `grep`, `find` and `ls` have to be switched on."""

from dataclasses import replace

from grepglass.search.harnesses.pi.bash import BASH
from grepglass.search.harnesses.pi.find import FIND, LS
from grepglass.search.harnesses.pi.grep import GREP
from grepglass.search.harnesses.pi.read import READ
from grepglass.search.harnesses.pi.reply_parser import NO_OUTPUT
from grepglass.search.harnesses.pi.validation import fault_words, not_found, validation_report
from grepglass.search.harnesses.profile import Profile, Verification
from grepglass.search.pipeline.context import Context
from grepglass.search.pipeline.cuts import plain_text
from grepglass.search.pipeline.tool import Answer

_TOOLS = (GREP, FIND, LS, READ, BASH)
_NOT_IMITATED = ("edit", "write")


def _never_empty(answer: Answer, context: Context) -> Answer:
    return answer if plain_text(answer.text).strip() else replace(answer, text=NO_OUTPUT)


PROFILES = (
    Profile(
        "pi",
        "1.10.0",
        Verification.RECORDED,
        _TOOLS,
        "with grep, find and ls switched on",
        word_bad_argument=validation_report(_TOOLS, fault_words),
        word_unknown_tool=lambda call: None if call.tool in _NOT_IMITATED else not_found(call),
        finish=_never_empty,
    ),
)
