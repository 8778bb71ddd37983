"""A reply's details: the command that ran, its warnings and its counts."""

import json
from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.content import Content

from grepglass.search.engine import Engine
from grepglass.search.model import Call, Reply
from grepglass.tui.dialogs.dialog import TextDialog, headed_sections
from grepglass.tui.drawing import BAD, MUTED, WARN, multiline, plain
from grepglass.tui.export_actions import copy
from grepglass.tui.results.ranked import score_parts
from grepglass.tui.results.status import cap_status, duration, hidden_status, warnings_of

_LONGEST_TEXT = 4000
_MOST_GROUPS = 50


class _DetailsDialog(TextDialog):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+y,y", "copy")]

    def __init__(self, text: Content, call: Call) -> None:
        super().__init__("Details", text, "y copy the call · ")
        self._call = call

    def action_copy(self) -> None:
        copy(self, json.dumps(self._call.to_json()), "the call")


def details_dialog(reply: Reply, engine: Engine) -> TextDialog:
    profile, backend, ranking = engine.profile, reply.backend, reply.ranking
    groups = (reply.groups or ())[:_MOST_GROUPS]
    shown = Content.assemble(
        cap_status(reply, profile), f", in {reply.unit}s; hidden ", hidden_status(reply)
    )
    profile_facts = (
        f"{profile.name} {profile.version}".strip(),
        profile.evidence.value,
        profile.summary,
    )
    warnings = dict.fromkeys([*(flag.message for flag in reply.flags), *warnings_of(reply)])
    ranked = [(row, row.score) for row in reply.rows if row.score]
    sections = {
        "The parts of each score": [
            line for row, score in ranked for line in score_parts(row, score, ranked[0][1].total)
        ],
        "The command that ran": [_shortened(reply.command or "None: grepglass did this itself.")],
        "The call": [_shortened(json.dumps(reply.call.to_json(), ensure_ascii=False))],
        "The failure": [_shortened(reply.error.message, BAD)] if reply.error else [],
        "Warnings": [plain(f"! {warning}", WARN) for warning in warnings],
        "Counts": [shown, *(plain(f"{group.count:,} {group.label}") for group in groups)],
        "The next call": [_shortened(json.dumps(reply.next_call.to_json()))]
        if reply.next_call
        else [],
        "Settings that were applied": [plain(str(setting)) for setting in profile.applied],
        "Answered by": [
            plain(" · ".join(filter(None, profile_facts))),
            plain(
                " · ".join(filter(None, (str(backend), backend.dialect, duration(reply.seconds))))
            ),
            *(
                [plain(f"{ranking.model}, at the stage of {ranking.stage}")]
                if ranking and ranking.model
                else []
            ),
            plain(f"about {reply.tokens:,} tokens, at {reply.bytes_per_token:g} bytes each"),
        ],
    }
    return _DetailsDialog(Content("\n").join(headed_sections(sections)), reply.call)


def _shortened(text: str, style: str = "") -> Content:
    left_out = len(text) - _LONGEST_TEXT
    rest = f"… and {left_out:,} more characters" if left_out > 0 else ""
    return multiline(text[:_LONGEST_TEXT], style) + plain(rest, MUTED)
