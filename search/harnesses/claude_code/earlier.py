"""Claude Code's tools as earlier versions ran them, for replaying the logs of those versions.

Its changelog dates the change to Read (2.1.145) and to a bad pattern (2.1.208). Glob's lower
cap was seen in logs up to 2.1.209, and the other differences up to 2.1.42. When they ended is not
known.
"""

from dataclasses import replace
from functools import partial

from grepglass.search.harnesses.claude_code.glob import GLOB, run_glob
from grepglass.search.harnesses.claude_code.grep import GREP, ClaudeGrep
from grepglass.search.harnesses.claude_code.read import READ, run_read
from grepglass.search.harnesses.profile import EarlierTool
from grepglass.search.pipeline.order import Order

_GREP = replace(GREP, run=ClaudeGrep(is_earlier_version=True)).with_behaviour(
    order=Order.THREADS, ends_lines_at_crlf=False
)

EARLIER_TOOLS = (
    EarlierTool("2.1.43", _GREP.with_behaviour(limit=None)),
    EarlierTool("2.1.145", replace(READ, run=partial(run_read, has_partial_view=False))),
    EarlierTool("2.1.208", _GREP),
    EarlierTool("2.1.210", replace(GLOB, run=partial(run_glob, listed_whole=0))),
)
