"""Works out the folder of a session whose log names none, from the absolute paths in its calls."""

import os
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from grepglass.search.logs.session import LoggedCall, Session

_ABSOLUTE_PATH = re.compile(r"(?<![\w.:/~*}])(?:/\w[\w.@+-]*){2,30}")
_SEARCHED_FOR_PATHS = 500
_MOST_PATHS = 500


def with_inferred_folder(session: Session, root: str | None) -> Session:
    """Give the session the folder that `pwd` printed, or the one whose paths exist under `root`."""
    if folder := _printed_by_pwd(session):
        evidence = "`pwd` printed it"
    elif root and (folder := _folder_matching(session, root)):
        evidence = "the paths under it are those of this tree"
    else:
        return session
    sentence = f"The log names no folder. {folder} is assumed, because {evidence}."
    return replace(session, cwd=folder, assumptions=(*session.assumptions, sentence))


def _printed_by_pwd(session: Session) -> str | None:
    """Only the first command counts, since an earlier one may have moved the shell."""
    for call in session.calls:
        if command := call.argument("command") or call.argument("cmd"):
            printed = re.search(r"^/.*", call.text or "", re.MULTILINE)
            is_pwd = re.match(r"\s*pwd\s*(?:\Z|&&|;)", command)
            return printed[0].rstrip() if is_pwd and printed else None
    return None


def _folder_matching(session: Session, root: str) -> str | None:
    mentioned = (path for call in session.calls for path in _paths_in(call))
    paths = dict.fromkeys(islice(mentioned, _MOST_PATHS))
    folders = Counter(filter(None, (_start_outside(path, root) for path in paths)))
    return folders.most_common(1)[0][0] if folders else None


def _paths_in(call: LoggedCall) -> Iterator[str]:
    values = [call.args] if isinstance(call.args, str) else call.args.values()
    for text in (*values, call.text):
        if isinstance(text, str):
            yield from _ABSOLUTE_PATH.findall(text, 0, _SEARCHED_FOR_PATHS)


def _start_outside(path: str, root: str) -> str | None:
    """Give the shortest start of `path` whose rest exists under `root`."""
    names = path.split("/")
    for place in range(2, len(names)):
        local = os.path.join(root, *names[place:])
        # One folder's name alone, such as `lib`, matches too easily by chance.
        if os.path.isfile(local) or (place < len(names) - 1 and os.path.isdir(local)):
            return "/".join(names[:place])
    return None
