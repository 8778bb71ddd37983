"""The instruction files that a harness sends along with the first read under their folder."""

import os
from collections.abc import Sequence

from grepglass.search.pipeline.context import Context
from grepglass.search.scope.roots import ancestors, is_under
from grepglass.search.scope.text import read_whole


class _SentInstructions(set[str]):
    """The instruction files that the conversation has had."""


def unsent_instructions(
    path: str, names: Sequence[str], context: Context, *, skip: str | None = None
) -> list[tuple[str, str]]:
    """Each file's path and text, from the folder of `path` up to, but not in, the working folder.

    A folder gives the first of `names` that it has. The files are noted as sent.
    """
    sent, found = context.conversation.memory(_SentInstructions), []
    for folder in ancestors(path):
        if folder == context.cwd or not is_under(folder, context.cwd):
            break
        candidates = filter(context.roots.contains, (os.path.join(folder, name) for name in names))
        file = next(filter(os.path.isfile, candidates), None)
        if file and file != skip and file not in sent:
            sent.add(file)
            if text := read_whole(file, file).decode("utf-8-sig", "replace"):
                found.append((file, text))
    return found
