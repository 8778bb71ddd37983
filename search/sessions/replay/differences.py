"""How a replay differs from the logged reply, and the likely reason."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from grepglass.search.model import FlagKind, Reply, Row
from grepglass.search.pipeline.order import Order
from grepglass.search.pipeline.tool import ToolKind
from grepglass.search.sessions.calls import AuditedCall
from grepglass.search.sessions.replay.reconcile import Reconciled
from grepglass.search.sessions.trees.files import FilesAtCall
from grepglass.search.words import counted

_EXAMPLES = 5
_FIXED_ORDERS = (Order.PATH, Order.CODE_POINT, Order.LOCALE)


class Reason(StrEnum):
    FILES = "files-changed"
    VERSION = "harness-version"
    ORDER = "order"
    UNKNOWN = "unknown"


@dataclass(frozen=True, slots=True)
class Difference:
    reason: Reason
    sentence: str
    only_in_log: tuple[str, ...]
    only_in_replay: tuple[str, ...]
    """The first few of each, as `path[:line]`."""


def difference_of(
    audited: AuditedCall,
    fresh: Reply,
    joined: Reconciled,
    version: str | None,
    files: FilesAtCall,
) -> Difference | None:
    """None if both show the same results. Wording alone is no difference."""
    lost, added = tuple(dict.fromkeys(joined.only_in_log + joined.gone)), joined.only_in_replay
    facts = []
    if audited.reading.failed and not fresh.error:
        facts.append("the logged call failed and the replay does not")
    elif fresh.error and not fresh.rows and audited.rows:
        facts.append(f"the replay fails ({fresh.error.message.splitlines()[0]})")
    elif lost:
        facts.append(f"{counted(len(lost), fresh.unit)} only in the log")
    facts += [f"{counted(len(added), fresh.unit)} only in the replay"] * bool(added)
    if not facts:
        return None
    reason, words = _reason(audited, fresh, joined, version, files)
    sentence = f"{', '.join(facts)}; {words}."
    return Difference(reason, sentence[0].upper() + sentence[1:], _places(lost), _places(added))


def _reason(
    audited: AuditedCall,
    fresh: Reply,
    joined: Reconciled,
    version: str | None,
    files: FilesAtCall,
) -> tuple[Reason, str]:
    varies = any(flag.kind is FlagKind.ORDER_VARIES for flag in fresh.flags)
    is_unsorted = audited.command or (
        audited.tool and audited.tool.behaviour.order not in _FIXED_ORDERS
    )
    if joined.only_in_log and not joined.gone and (varies or is_unsorted):
        return Reason.ORDER, "the search is the same, but the cap fell on another order"
    changed = {row.path for row in (*joined.gone, *joined.only_in_replay)}
    if absent := sorted(
        p for p in changed if not os.path.lexists(os.path.join(files.engine.roots.cwd, p))
    ):
        return Reason.FILES, f"this tree lacks {_some(absent)}"
    if newer := sorted(filter(files.changed_after_call, changed)):
        return Reason.FILES, f"{_some(newer)} changed after the call"
    if audited.kind is ToolKind.SEARCH:
        return Reason.UNKNOWN, "a ranking depends on how much of the semantic index is built"
    profile = audited.variant.profile
    if version and profile.version and version != profile.version:
        return (
            Reason.VERSION,
            f"the log is from version {version}, the profile from {profile.version}",
        )
    if audited.reading.says_capped and not joined.gone:
        return Reason.UNKNOWN, "the logged reply was cut at another place, perhaps by a setting"
    if joined.gone:
        return Reason.FILES, "this tree is probably not the one that the agent had"
    return Reason.UNKNOWN, "perhaps another harness version or setting, or another tree"


def _some(paths: Sequence[str]) -> str:
    return paths[0] + (f" and {counted(len(paths) - 1, 'other file')}" if paths[1:] else "")


def _places(rows: tuple[Row, ...]) -> tuple[str, ...]:
    return tuple(f"{row.path}:{row.line}" if row.line else row.path for row in rows[:_EXAMPLES])
