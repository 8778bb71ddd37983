"""The table of profiles, with a row for each group that sees the same thing."""

from collections.abc import Sequence
from typing import NamedTuple

from more_itertools import constrained_batches
from textual import events
from textual.content import Content
from textual.style import Style

from grepglass.search.explain import ProfileGroup, ProfileReply, group_alike
from grepglass.search.harnesses import is_chosen_range, load_profile
from grepglass.search.model import FlagKind, Reply, Unit
from grepglass.search.words import compact_number
from grepglass.tui.drawing import AGENT, BAD, HIDDEN, KEY, MUTED, WARN, plain
from grepglass.tui.widgets.lines import LineView

_COLUMNS = {"shown": 11, "hidden": 8, "tokens": 12}
_LETTER_WIDTH = 3
_NAME_GAP = 2
_LEAST_FLAGS_WIDTH = 9
_SHORTEST_FLAG = 24


class _TableRow(NamedTuple):
    group: ProfileGroup
    members: Sequence[ProfileReply]
    """The members whose names fit on this row. A large group takes several rows."""


class ProfileTable(LineView):
    """The cursor keys step through every profile, so they also move along a row."""

    def __init__(self) -> None:
        super().__init__(id="table", classes="-active")
        self.groups: Sequence[ProfileGroup] = ()
        self.pinned: str | None = None
        self._entries: list[ProfileReply] = []
        self._rows: list[_TableRow] = []
        self._wanted = ""
        self._names_width = 0

    @property
    def selected(self) -> ProfileReply | None:
        return self.entry_of(self._wanted)

    def entry_of(self, profile: str) -> ProfileReply | None:
        """Return a profile's entry, or the first entry if that profile has none."""
        first = self._entries[0] if self._entries else None
        return next((entry for entry in self._entries if entry.profile == profile), first)

    def show(self, entries: Sequence[ProfileReply]) -> None:
        self.groups = group_alike(entries)
        self._entries = [entry for group in self.groups for entry in group.members]
        self._lay_out()

    def select(self, profile: str) -> None:
        self._wanted = profile
        entry = self.selected
        rows = (index for index, row in enumerate(self._rows) if _holds(row.members, entry))
        self.move_to(next(rows, 0))

    def heading(self) -> Content:
        numbers = "".join(name.rjust(width) for name, width in _COLUMNS.items())
        return " " * (1 + _LETTER_WIDTH + self._names_width) + plain(numbers, MUTED)

    def on_resize(self) -> None:
        self._lay_out()

    def on_click(self, event: events.Click) -> None:
        event.prevent_default()
        offset = event.get_content_offset(self)
        if offset and (index := self.index_at(offset.y)) < self.length:
            self.select(event.style.meta.get("profile") or self._rows[index].members[0].profile)
            if event.chain > 1:
                self.action_choose()

    def action_move_cursor(self, key: str) -> None:
        if not (entry := self.selected):
            return
        names = [each.profile for each in self._entries]
        step = {"up": -1, "down": 1, "pageup": -len(names), "home": -len(names)}.get(
            key, len(names)
        )
        self.select(names[max(0, min(names.index(entry.profile) + step, len(names) - 1))])

    def line(self, index: int, width: int) -> Content:
        group, members = self._rows[index]
        names = Content(" " * _NAME_GAP).join(map(self._draw_name, members))
        names = names.truncate(self._names_width, ellipsis=True, pad=True)
        if members[0] is not group.members[0]:
            return " " * _LETTER_WIDTH + names
        letter = plain(group.letter.center(_LETTER_WIDTH), f"bold {AGENT}")
        numbers = (
            cell.pad_left(max(1, room - cell.cell_length))
            for cell, room in zip(_numbers(group), _COLUMNS.values(), strict=True)
        )
        line = Content.assemble(letter, names, *numbers)
        for position, flag in enumerate(_flags(group)):
            if (
                not position
                or width - line.cell_length >= min(len(flag), _SHORTEST_FLAG) + _NAME_GAP
            ):
                line += " " * _NAME_GAP + flag
        return line

    def _draw_name(self, entry: ProfileReply) -> Content:
        name = plain(entry.profile, f"{KEY} underline" if entry is self.selected else "")
        if entry.profile == self.pinned:
            name += plain("*", AGENT)
        return name.stylize(Style.from_meta({"profile": entry.profile}))

    def _lay_out(self) -> None:
        width = self.scrollable_content_region.width
        room = width - 1 - _LETTER_WIDTH - sum(_COLUMNS.values()) - _LEAST_FLAGS_WIDTH
        widest = max((sum(map(_name_width, group.members)) for group in self.groups), default=0)
        self._names_width = max(min(max(widest, width // 3), room, width * 2 // 5 + 8), 8)
        self._rows = [
            _TableRow(group, members)
            for group in self.groups
            for members in constrained_batches(
                group.members, self._names_width + 1, get_len=_name_width, strict=False
            )
        ]
        self.set_length(len(self._rows))
        self.select(self._wanted)


def _name_width(entry: ProfileReply) -> int:
    return len(entry.profile) + _NAME_GAP


def _holds(members: Sequence[ProfileReply], entry: ProfileReply | None) -> bool:
    return any(member is entry for member in members)


def _numbers(group: ProfileGroup) -> list[Content]:
    if not (reply := group.reply):
        return [plain("–", MUTED) for _ in _COLUMNS]
    unit = plain(f" {reply.unit}s", MUTED if reply.unit is Unit.LINE else "bold")
    tokens = sorted(entry.reply.tokens for entry in group.members if entry.reply)
    token_range = dict.fromkeys((compact_number(tokens[0]), compact_number(tokens[-1])))
    return [plain(f"{reply.shown:,}") + unit, _hidden(reply), plain("~" + "–".join(token_range))]


def _hidden(reply: Reply) -> Content:
    if reply.hidden_count is None:
        return plain("unknown", MUTED)
    sign = "" if reply.total_is_exact else "~" if reply.is_estimate else "≥"
    return plain(f"{sign}{reply.hidden_count:,}", HIDDEN if reply.hidden_count else MUTED)


def _flags(group: ProfileGroup) -> list[Content]:
    """List what is true of every member. The status bar has the selected one's own warnings."""
    flags = []
    if (reply := group.reply) and reply.error:
        flags.append(plain(f"failed: {reply.error.message}", BAD))
    if reply and reply.capped and not is_chosen_range(reply, load_profile(reply.profile)):
        flags.append(plain("CAPPED", f"bold {HIDDEN}"))
    first, *others = map(_warnings, group.members)
    flags += [plain(words, WARN) for words in first if all(words in other for other in others)]
    return flags


def _warnings(entry: ProfileReply) -> Sequence[str]:
    if not (reply := entry.reply):
        return entry.notes
    # The order of the results matters only if a cap then leaves some of them out.
    flags = (flag for flag in reply.flags if reply.capped or flag.kind is not FlagKind.ORDER_VARIES)
    return [flag.message for flag in flags]
