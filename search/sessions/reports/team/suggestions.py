"""Changes that pay. Each has its evidence, and its saving net of what it adds to every request."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

from grepglass.search.model import Cause, cause_label, estimate_tokens
from grepglass.search.scope.file_roles import FileRole, role_of
from grepglass.search.scope.globs import escape_glob
from grepglass.search.sessions.findings.finding import Fault
from grepglass.search.sessions.reports.team.expenses import (
    KEPT_OUTPUT_LINES,
    LARGE_FILE_LINES,
    PART_LINES,
    Drain,
    Expense,
)
from grepglass.search.sessions.reports.team.totals import HidingRule, ProjectTotals
from grepglass.search.words import compact_number, counted

_LEAST_SHARE = 0.01
"""A change that saves less of the input is left out, unless it would have kept an agent right."""
_FEWEST_CALLS = 3
"""Fewer calls than this are an accident, not a habit."""
_MOST_SUGGESTIONS = 5
_MOST_NAMED = 3
_INSTRUCTION_FILES = {"claude-code": "CLAUDE.md", "gemini-cli": "GEMINI.md", "qwen-code": "QWEN.md"}
_TOPICS = {
    Drain.LARGE_FILE: "large files",
    Drain.REPEAT: "repeated reads",
    Drain.FLOOD: "long output",
    Drain.WASTED: "wasted calls",
}
_READS_IN_PARTS = (
    f"The saving assumes a search, then only the {PART_LINES}-line parts that were edited later,"
    " and at least one."
)


class SuggestionKind(StrEnum):
    INSTRUCTION = "instruction"
    IGNORE_RULE = "ignore-rule"
    SPLIT = "split"


@dataclass(frozen=True, slots=True)
class Suggestion:
    kind: SuggestionKind
    action: str
    line: str
    """The line to add to a file; empty if there is none."""
    evidence: str
    saving: int
    """The input tokens that these sessions would not have been sent."""
    misled: int = 0
    """The calls that misled an agent, and that this would have set right."""
    names_paths: bool = True


def suggestions_from(projects: Sequence[ProjectTotals], *, totals_only: bool) -> list[Suggestion]:
    """Largest saving first. No reply counts in two of them, so their savings add up."""
    least = _LEAST_SHARE * sum(project.input for project in projects)
    found = [
        suggestion
        for project in projects
        for suggestion in _Adviser(project, least, len(projects) > 1, totals_only).suggestions()
        if suggestion.misled or suggestion.saving >= max(least, 1)
        if not (totals_only and suggestion.names_paths)
    ]
    return sorted(found, key=lambda each: (not each.saving >= least, -each.saving))[
        :_MOST_SUGGESTIONS
    ]


@dataclass(frozen=True)
class _Adviser:
    project: ProjectTotals
    least_saving: float
    names_project: bool
    totals_only: bool

    def suggestions(self) -> Iterator[Suggestion]:
        yield from self._for_large_files()
        yield from self._for_repeats()
        yield from self._for_generated_files()
        yield from self._for_floods()
        yield from self._for_faults()
        yield from self._for_hiding_rules()

    def _for_large_files(self) -> Iterator[Suggestion]:
        """A file that pays by itself is worth splitting. One instruction covers the others."""
        others = {}
        for path, expense in self.project.expenses_of(Drain.LARGE_FILE).items():
            pays = expense.avoidable >= self.least_saving and expense.calls >= _FEWEST_CALLS
            is_written_by_hand = role_of(path, b"") not in (FileRole.GENERATED, FileRole.DATA)
            if pays and is_written_by_hand and not self.totals_only:
                evidence = (
                    f"Agents read it whole {counted(expense.calls, 'time')}, at"
                    f" {compact_number(expense.tokens // expense.calls)} tokens a read, and carried"
                    f" {compact_number(expense.carried)}. {_READS_IN_PARTS}"
                )
                action = f"Split {path}{self._where}."
                yield Suggestion(SuggestionKind.SPLIT, action, "", evidence, expense.avoidable)
            else:
                others[path] = expense
        total = sum(others.values(), Expense())
        if total.calls >= _FEWEST_CALLS:
            line = (
                f"Do not read a file of over {LARGE_FILE_LINES} lines whole: search it, then read"
                f" the {PART_LINES} lines or so that you need."
            )
            are_others = len(others) < len(self.project.expenses_of(Drain.LARGE_FILE))
            files = counted(len(others), f"{'other ' * are_others}large file")
            costliest = [os.path.basename(path) for path in others][:_MOST_NAMED]
            named = "" if self.totals_only else f", most for {_listed(costliest)}"
            evidence = (
                f"{counted(total.calls, 'whole read')} of {files} carried"
                f" {compact_number(total.carried)} tokens{named}. {_READS_IN_PARTS}"
            )
            yield self._instruction(Drain.LARGE_FILE, line, evidence, total.avoidable)

    def _for_repeats(self) -> Iterator[Suggestion]:
        total = sum(self.project.expenses_of(Drain.REPEAT).values(), Expense())
        if total.calls >= _FEWEST_CALLS:
            line = "Do not read a file again while its text is still in this conversation."
            evidence = (
                f"{counted(total.calls, 'read')} repeated one that was still in context, and"
                f" carried {compact_number(total.carried)} tokens."
            )
            yield self._instruction(Drain.REPEAT, line, evidence, total.avoidable)

    def _for_generated_files(self) -> Iterator[Suggestion]:
        for path, expense in self.project.expenses_of(Drain.GENERATED_MATCHES).items():
            if expense.calls >= _FEWEST_CALLS:
                evidence = (
                    f"{counted(expense.calls, 'search', 'searches')} printed lines of this"
                    " generated file unasked, which carried"
                    f" {compact_number(expense.carried)} tokens."
                )
                action, line = f"Add a rule to .ignore{self._where}.", f"/{escape_glob(path)}"
                kind = SuggestionKind.IGNORE_RULE
                yield Suggestion(kind, action, line, evidence, expense.avoidable)

    def _for_floods(self) -> Iterator[Suggestion]:
        for command, expense in self.project.expenses_of(Drain.FLOOD).items():
            if expense.calls >= _FEWEST_CALLS and expense.avoidable:
                line = (
                    f"Send the output of `{command}` to a file, and read its last"
                    f" {KEPT_OUTPUT_LINES} lines first."
                )
                evidence = (
                    f"{counted(expense.calls, 'run')} printed {compact_number(expense.tokens)}"
                    f" tokens, which carried {compact_number(expense.carried)}. The saving assumes"
                    " that those lines and one search of the file were enough."
                )
                advice = self._instruction(Drain.FLOOD, line, evidence, expense.avoidable)
                yield replace(advice, names_paths=True)

    def _for_faults(self) -> Iterator[Suggestion]:
        expenses = self.project.expenses_of(Drain.WASTED)
        for fault in Fault:
            if fault.advice and (expense := expenses.get(fault)) and expense.calls >= _FEWEST_CALLS:
                evidence = (
                    f"{counted(expense.calls, 'call')} were lost to {fault.label}. With their"
                    f" requests, they cost {compact_number(expense.carried)} tokens."
                )
                yield self._instruction(Drain.WASTED, fault.advice, evidence, expense.avoidable)

    def _for_hiding_rules(self) -> Iterator[Suggestion]:
        for rule, needed in self.project.rules.items():
            misled = sum(each.misled for each in needed)
            if not misled or rule.cause is Cause.CAP:
                continue
            path = needed[0].path
            evidence = (
                f"{counted(misled, 'call')} misled the agent by missing files"
                f" {cause_label(rule.cause, rule.rule)}, such as {path}."
            )
            if unhiding := _unhiding_rule(rule, path):
                action = f"Add a rule to {unhiding[0]}{self._where}, for ripgrep to obey."
                kind = SuggestionKind.IGNORE_RULE
                yield Suggestion(kind, action, unhiding[1], evidence, 0, misled)
            else:
                place = os.path.dirname(path) or path
                line = f"Searches skip {place} unless it is given as the path."
                advice = self._instruction(rule, line, evidence, 0)
                yield replace(advice, misled=misled, names_paths=True)

    def _instruction(
        self, cause: Drain | HidingRule, line: str, evidence: str, saving: int
    ) -> Suggestion:
        """The line is sent with every request, so that is taken off its saving."""
        files = {
            _INSTRUCTION_FILES.get(each, "AGENTS.md") for each in self.project.harnesses[cause]
        }
        topic = _TOPICS[cause] if isinstance(cause, Drain) else "skipped files"
        action = f"Add a line on {topic} to {_listed(sorted(files))}{self._where}."
        net = saving - estimate_tokens(line) * self.project.requests
        return Suggestion(
            SuggestionKind.INSTRUCTION, action, line, evidence, net, names_paths=False
        )

    @property
    def _where(self) -> str:
        is_named = self.names_project and self.project.name and not self.totals_only
        return f" in {self.project.name}" if is_named else ""


def _listed(words: Sequence[str]) -> str:
    *names, last = words
    return f"{', '.join(names)} and {last}" if names else last


def _unhiding_rule(rule: HidingRule, path: str) -> tuple[str, str] | None:
    """A file and a line that let ripgrep search `path`, and leave git's own rules alone."""
    if role_of(path, b"") is FileRole.GENERATED:  # Searching all of it would bury the source.
        return None
    if rule.cause is Cause.DOTFILE:
        *folders, name = path.split("/")
        hidden = next((f"{folder}/" for folder in folders if folder.startswith(".")), name)
        return ".ignore", f"!{escape_glob(hidden)}"
    if rule.rule and os.path.basename(rule.rule.source) == ".gitignore":
        # A file that git ignores by name often holds secrets, so only folders are offered.
        is_folder = rule.rule.pattern.endswith("/")
        beside = os.path.join(os.path.dirname(rule.rule.source), ".ignore")
        return (beside, f"!{rule.rule.pattern}") if is_folder else None
    return None
