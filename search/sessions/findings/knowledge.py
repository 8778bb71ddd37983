"""What an agent already knew when it made a claim."""

import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from grepglass.search.model import Row
from grepglass.search.pipeline.tool import ToolKind
from grepglass.search.scope.roots import is_under
from grepglass.search.sessions.calls import AuditedCall
from grepglass.search.sessions.findings.missed_matches import names_defined
from grepglass.search.sessions.findings.timeline import Conclusion, Timeline


@dataclass(frozen=True)
class AgentKnowledge:
    """A subagent's calls count too, since it may have passed on what it saw."""

    conclusion: Conclusion
    timeline: Timeline

    @cached_property
    def results(self) -> Sequence[Row]:
        """The rows of the greps that the claim rests on."""
        return [row for call in self._greps for row in call.rows or ()]

    @cached_property
    def results_by_folder(self) -> Counter[str]:
        return Counter(os.path.dirname(row.path) for row in self.results)

    @cached_property
    def has_definition(self) -> bool:
        """Whether the agent had seen the subject's definition, or had edited code that names it."""
        return any(
            call.logged.edited or any(map(self.defines_subject, call.rows or ()))
            for call in self._calls_naming_subject()
        )

    def defines_subject(self, row: Row) -> bool:
        text = row.text.lower()
        may_define = any(name in text for name in self._short_names)
        return may_define and not self._short_names.isdisjoint(names_defined(row.text))

    def is_news(self, row: Row, call: AuditedCall) -> bool:
        """Whether the agent had not seen the row, and had not changed its file since `call`."""
        if any(_may_change(later, row.path) for later in self._earlier[call.number :]):
            return False
        return not any(self._gave_away(earlier, row) for earlier in self._earlier)

    @cached_property
    def _earlier(self) -> Sequence[AuditedCall]:
        return self.timeline.calls[: self.conclusion.after]

    @cached_property
    def _greps(self) -> Sequence[AuditedCall]:
        calls = (self.timeline.calls[number - 1] for number in self.conclusion.calls)
        return [call for call in calls if call.kind is ToolKind.GREP]

    @cached_property
    def _short_names(self) -> frozenset[str]:
        """The subject's names in lower case, without any module or class before them."""
        return frozenset(re.split(r"[.:]", name)[-1].lower() for name in self.conclusion.names)

    def _calls_naming_subject(self) -> Iterator[AuditedCall]:
        for call in self._earlier:
            text = (call.typed if call.logged.edited else call.text).lower()
            if any(name in text for name in self._short_names):
                yield call

    def _gave_away(self, call: AuditedCall, row: Row) -> bool:
        name, text = os.path.basename(row.path), row.text.strip()
        if name not in call.text and name not in call.typed:
            return False
        if call.logged.edited:
            return _may_change(call, row.path) and text in call.typed
        if call.rows is None or call.says_capped:
            return (text or row.path) in call.text
        # A listing gives a file away, and so does a grep that prints only names.
        tells_file = not text or call in self._greps
        shown = call.shown.rows_in(row.path)
        return any(text in own.text or (tells_file and not own.text) for own in shown)


def _may_change(call: AuditedCall, path: str) -> bool:
    """Whether a call edits the file, or does other work that names it or a folder above it."""
    typed = call.logged.edited or [word.strip("'\"") for word in call.other_work.split()]
    return any(word and is_under(path, call.name_of(word)) for word in typed)
