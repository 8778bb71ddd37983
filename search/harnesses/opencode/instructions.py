"""The instructions that opencode adds to the first read under a subfolder that has some."""

import os

from grepglass.search.pipeline.context import Context
from grepglass.search.scope.roots import ancestors, is_under
from grepglass.search.scope.text import read_whole

_NAMES = ("AGENTS.md", "CLAUDE.md", "CONTEXT.md")


class _SentInstructions(set[str]):
    """The instruction files that the conversation has had."""


def reminder_for(path: str, context: Context) -> str:
    sent, parts = context.conversation.memory(_SentInstructions), []
    for folder in ancestors(path):
        if folder == context.cwd or not is_under(folder, context.cwd):
            break
        candidates = (os.path.join(folder, name) for name in _NAMES)
        file = next(
            (c for c in candidates if context.roots.contains(c) and os.path.isfile(c)), None
        )
        if file and file != path and file not in sent:
            sent.add(file)
            if text := read_whole(file, file).decode("utf-8-sig", "replace"):
                parts.append(f"Instructions from: {file}\n{text}")
    return "\n\n<system-reminder>\n" + "\n\n".join(parts) + "\n</system-reminder>" if parts else ""
