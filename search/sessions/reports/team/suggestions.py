"""Changes that are worth making. Each rests on counts from the sessions, and states them."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from itertools import islice

from grepglass.search.model import Cause, cause_label
from grepglass.search.scope.file_roles import FileRole, role_of
from grepglass.search.scope.globs import escape_glob
from grepglass.search.sessions.findings.finding import Fault
from grepglass.search.sessions.reports.team.totals import HidingRule, RuleTally, TeamTotals
from grepglass.search.words import counted

_FEWEST_CALLS = 3
"""Fewer calls than this are an accident, not a habit."""
_FEWEST_NOISE_TOKENS = 2000
_COSTLY_READ_TOKENS = 8000
_NOT_WRITTEN_BY_HAND = (FileRole.GENERATED, FileRole.DATA)
_MOST_OF_A_KIND = 2

_ADVICE = {
    Fault.STRAY_QUOTE: "When a search finds nothing, check that no stray quote ends its pattern.",
    Fault.BAD_REGEX: "Search patterns are regexes: escape ( [ { or search for a fixed string.",
    Fault.DIALECT: r"In ripgrep, write a|b and never a\|b. With grep, pass -E.",
    Fault.CASE: "Ignore case when you search for a name that you have not seen spelt.",
    Fault.MULTI_LINE: "Search reads one line at a time: look for a name, not a whole phrase.",
    Fault.GLOB_NAMES_FOLDER: "A glob matches files: to list a folder, end the glob with /**.",
    Fault.GLOB: "Start a glob with **/ unless you know how deep the files lie.",
    Fault.WRONG_PATH: "Do not guess paths: find a file by its name before you read or search it.",
    Fault.WORKING_FOLDER: "Stay in the project's root: pass paths to commands, and do not cd.",
    Fault.READ_TOO_LARGE: "Search a large file first, and then read only the lines that you need.",
    Fault.SHELL_QUOTING: "Put single quotes around every pattern and path in a shell command.",
    Fault.UNMATCHED_GLOB: "The shell is zsh: quote every glob, as in --include='*.py'.",
}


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
    names_paths: bool = True


def suggestions_from(totals: TeamTotals) -> list[Suggestion]:
    """The best of each kind. With too little evidence there are none."""
    kinds = (_for_hiding_rules, _for_faults, _for_large_files, _for_noise)
    return [each for kind in kinds for each in islice(kind(totals), _MOST_OF_A_KIND)]


def _for_faults(totals: TeamTotals) -> Iterator[Suggestion]:
    for fault, tally in sorted(totals.faults.items(), key=lambda item: -item[1].calls):
        if fault in _ADVICE and tally.calls >= _FEWEST_CALLS:
            evidence = (
                f"{counted(tally.calls, 'call')} in {counted(tally.sessions, 'session')} were lost"
                f" to {fault.label}, at about {counted(tally.tokens, 'token')}."
            )
            action = "Add a line to AGENTS.md."
            yield Suggestion(SuggestionKind.INSTRUCTION, action, _ADVICE[fault], evidence, False)


def _for_hiding_rules(totals: TeamTotals) -> Iterator[Suggestion]:
    for rule, tally in ranked_rules(totals):
        calls, path = tally.files.total(), tally.files.most_common(1)[0][0]
        if not tally.misled and calls < _FEWEST_CALLS:
            continue
        evidence = (
            f"{counted(calls, 'call')} in {counted(tally.sessions, 'session')} missed files"
            f" {cause_label(rule.cause, rule.rule)}, such as {path}."
        )
        if tally.misled:
            evidence += f" {counted(tally.misled, 'call')} misled the agent."
        if unhiding := _unhiding_rule(rule, path):
            file, line = unhiding
            action = (
                f"Add a rule to {file}{_in_project(totals, rule.project)}, for ripgrep to obey."
            )
            yield Suggestion(SuggestionKind.IGNORE_RULE, action, line, evidence)
        else:
            action = f"Add a line to AGENTS.md{_in_project(totals, rule.project)}."
            line = f"Searches skip {os.path.dirname(path) or path} unless it is given as the path."
            yield Suggestion(SuggestionKind.INSTRUCTION, action, line, evidence)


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


def _for_large_files(totals: TeamTotals) -> Iterator[Suggestion]:
    by_harm = sorted(totals.files.items(), key=lambda item: (-item[1].cut, -item[1].whole_tokens))
    for file, tally in by_harm:
        if tally.whole_reads < _FEWEST_CALLS or role_of(file.path, b"") in _NOT_WRITTEN_BY_HAND:
            continue
        tokens_a_read = tally.whole_tokens // tally.whole_reads
        if tally.cut < _FEWEST_CALLS and tokens_a_read < _COSTLY_READ_TOKENS:
            continue
        evidence = (
            f"Agents asked for all of it {counted(tally.whole_reads, 'time')}, at about"
            f" {counted(tokens_a_read, 'token')} a read."
        )
        if tally.cut:
            evidence += f" {tally.cut:,} of those reads were cut short or refused."
        action = f"Split {file.path}{_in_project(totals, file.project)}."
        yield Suggestion(SuggestionKind.SPLIT, action, "", evidence)


def _for_noise(totals: TeamTotals) -> Iterator[Suggestion]:
    for file, tally in sorted(totals.files.items(), key=lambda item: -item[1].noise_tokens):
        if tally.noise_calls >= _FEWEST_CALLS and tally.noise_tokens >= _FEWEST_NOISE_TOKENS:
            evidence = (
                f"{counted(tally.noise_calls, 'search', 'searches')} printed lines of this"
                f" generated file unasked, at about {counted(tally.noise_tokens, 'token')}."
            )
            action = f"Add a rule to .ignore{_in_project(totals, file.project)}."
            line = f"/{escape_glob(file.path)}"
            yield Suggestion(SuggestionKind.IGNORE_RULE, action, line, evidence)


def ranked_rules(totals: TeamTotals) -> list[tuple[HidingRule, RuleTally]]:
    """Those that misled an agent come first."""
    return sorted(totals.rules.items(), key=lambda item: (-item[1].misled, -item[1].files.total()))


def _in_project(totals: TeamTotals, project: str) -> str:
    return f" in {project}" if len(totals.projects) > 1 and project else ""
