"""The help screen, and a reply's details."""

import json
from collections.abc import Iterable

from textual.content import Content

from grepglass.search.engine import Engine
from grepglass.search.model import Reply
from grepglass.tui import commands
from grepglass.tui.commands import Command, key_name
from grepglass.tui.dialogs.dialog import TextDialog
from grepglass.tui.drawing import BAD, KEY, LINE, MUTED, WARN, multiline, plain
from grepglass.tui.panes.pane import Pane
from grepglass.tui.widgets.status import cap_status, duration, hidden_status, warnings_of

_LONGEST_TEXT = 4000
_MOST_GROUPS = 50
_MOVING = (
    ("↑ ↓", "Move through the results, even while typing"),
    ("Enter", "Open or close a hidden group; on a result, read its file"),
    ("Tab", "The next field, the results, the viewer; Space flips a switch"),
    ("Esc", "Back to the first field"),
)
_VIEWER = (
    ("n p", "The agent's next or previous page"),
    ("g", "Go to a line or page"),
    ("← →", "Scroll sideways"),
    ("▌", "In the gutter: the agent saw this line"),
    ("!", "In the gutter: the agent gets only part of this line"),
)


def help_sheet(pane: Pane, title: str) -> TextDialog:
    sections = {
        "Moving": [_key_line(key, words) for key, words in _MOVING],
        f"In {title}": _command_lines(pane.COMMANDS),
        "Anywhere": _command_lines(commands.ANYWHERE),
        "In the viewer": [_key_line(key, words) for key, words in _VIEWER],
    }
    lines = [
        Content(),
        plain("Above the line is what the agent got."),
        plain("────── the agent sees nothing below ──────", LINE),
        plain("Below it, dimmed, is what it did not, grouped by cause.", MUTED),
    ]
    return TextDialog("Help", Content("\n").join([*lines, *_sections(sections)]))


def details_sheet(reply: Reply, engine: Engine) -> TextDialog:
    profile, backend = engine.profile, reply.backend
    groups = (reply.groups or ())[:_MOST_GROUPS]
    shown = Content.assemble(
        cap_status(reply), f", in {reply.unit}s; hidden ", hidden_status(reply)
    )
    profile_facts = (
        f"{profile.name} {profile.version}".strip(),
        profile.evidence.value,
        profile.summary,
    )
    warnings = dict.fromkeys([*(flag.message for flag in reply.flags), *warnings_of(reply)])
    sections = {
        "The command that ran": [_shortened(reply.command or "None: grepglass did this itself.")],
        "The call": [_shortened(json.dumps(reply.call.to_json(), ensure_ascii=False))],
        "The failure": [_shortened(reply.error.message, BAD)] if reply.error else [],
        "Warnings": [plain(f"! {warning}", WARN) for warning in warnings],
        "Counts": [shown, *(plain(f"{group.count:,} {group.label}") for group in groups)],
        "The next call": [_shortened(json.dumps(reply.next_call.to_json()))]
        if reply.next_call
        else [],
        "Answered by": [
            plain(" · ".join(filter(None, profile_facts))),
            plain(
                " · ".join(filter(None, (str(backend), backend.dialect, duration(reply.seconds))))
            ),
            plain(f"about {reply.tokens:,} tokens, at four bytes each"),
        ],
    }
    return TextDialog("Details", Content("\n").join(_sections(sections)))


def _sections(sections: dict[str, list[Content]]) -> Iterable[Content]:
    for heading, lines in sections.items():
        if lines:
            yield from (Content(), plain(heading, "bold $secondary"), *lines)


def _command_lines(listed: Iterable[Command]) -> list[Content]:
    return [_key_line(key_name(c.key), c.title, c.help) for c in listed if c.key]


def _key_line(key: str, words: str, more: str = "") -> Content:
    return plain(f"  {key:<7}", KEY) + plain(words) + plain(f"  {more}" if more else "", MUTED)


def _shortened(text: str, style: str = "") -> Content:
    left_out = len(text) - _LONGEST_TEXT
    rest = f"… and {left_out:,} more characters" if left_out > 0 else ""
    return multiline(text[:_LONGEST_TEXT], style) + plain(rest, MUTED)
