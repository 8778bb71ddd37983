"""What Gemini CLI does to a reply after the tool has run: it cuts a long one, and adds context."""

import secrets
from dataclasses import replace

from grepglass.search.harnesses.kit.instructions import unsent_instructions
from grepglass.search.pipeline.context import Context
from grepglass.search.pipeline.cuts import Measure
from grepglass.search.pipeline.tool import Answer
from grepglass.search.pipeline.tracked_text import Text

OUTPUT_LIMIT = 65_536
CUT_NOTICE = "\n... [Tool output truncated to conserve memory"
PROJECT_CONTEXT = "\n\n--- Newly Discovered Project Context ---\n"


def save_output(text: Text, context: Context) -> str:
    """Save a reply that is too long, and return the file's path."""
    name = f"tool-outputs/session-{secrets.token_hex(16)}/{context.call.tool}__call.txt"
    return context.spill(text, name)


def cut_large_reply(answer: Answer, context: Context) -> Answer:
    """Cut a reply to the limit in bytes, notice included. The shell makes a cut of its own."""
    limit = context.behaviour.output_limit
    if context.call.tool == "run_shell_command" or limit is None:
        return answer
    if Measure.BYTES.of(answer.text) <= limit:
        return answer
    notice = f"{CUT_NOTICE}. For full output see: {save_output(answer.text, context)}]"
    start = Measure.BYTES.head(answer.text, limit - Measure.BYTES.of(notice))
    return replace(answer, text=start + notice, says_capped=True, next_args=None)


def project_context(path: str, context: Context) -> str:
    """The `GEMINI.md` files above `path` that the model has not had yet, outermost first."""
    files = reversed(unsent_instructions(path, ("GEMINI.md",), context))
    parts = "\n\n".join(
        f"--- Context from: {file} ---\n{text.strip()}\n--- End of Context from: {file} ---"
        for file, text in files
        if text.strip()
    )
    return f"{PROJECT_CONTEXT}{parts}\n--- End Project Context ---" if parts else ""
