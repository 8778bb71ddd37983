"""The sentences of the team report, which text, Markdown, HTML and the app all show."""

from grepglass.search.sessions.reports.team.rates import FEWEST_SESSIONS, Split
from grepglass.search.sessions.reports.team.report import TeamReport
from grepglass.search.sessions.reports.team.suggestions import Suggestion
from grepglass.search.sessions.reports.team.what_if import WhatIf
from grepglass.search.words import compact_number, counted

ESTIMATE_NOTE = (
    "A reply is carried: it is sent again with each later request, cached or not."
    " Its tokens are estimated from the growth of the logged input."
)
SUGGESTIONS_TITLE = "Changes worth making"
NO_SUGGESTIONS = "None. No change that we can price would save 1% of the input."
HELD_FIXED = "The agent's later choices are held fixed: it makes the same calls, and no others."


def headline(report: TeamReport) -> str:
    """`32 sessions, 2026-03-02 to 2026-04-17`."""
    days = dict.fromkeys(str(day) for day in (report.first_day, report.last_day) if day)
    return ", ".join(filter(None, [counted(report.sessions, "session"), " to ".join(days)]))


def summary_sentences(report: TeamReport) -> list[str]:
    sentences = [cost_sentence(report), str(report.verdict), recall_sentence(report)]
    if report.unreadable:
        sentences.append(f"{counted(report.unreadable, 'log')} could not be read.")
    return list(filter(None, sentences))


def cost_sentence(report: TeamReport) -> str:
    if not report.input:
        return ""
    return (
        f"Models were sent {compact_number(report.input)} tokens in"
        f" {counted(report.requests, 'request')}. Searches and reads were"
        f" {share(report.carried, report.input)} of that."
    )


def saving_text(suggestion: Suggestion, report: TeamReport) -> str:
    if suggestion.saving > 0:
        part = share(suggestion.saving, report.input)
        return f"Saves about {compact_number(suggestion.saving)} tokens, {part} of the input."
    price = (
        f"Adds {compact_number(-suggestion.saving)} tokens"
        if suggestion.saving
        else "Saves no tokens"
    )
    return f"{price}, but bears on {counted(suggestion.misled, 'call')} that misled."


def what_if_sentence(name: str, outcome: WhatIf, report: TeamReport) -> str:
    verb = "saves" if outcome.carried_saved >= 0 and outcome.tokens_saved >= 0 else "adds"
    tokens, carried = abs(outcome.tokens_saved), abs(outcome.carried_saved)
    return (
        f"Under {name}, {counted(outcome.calls_changed, 'call')} would change. That {verb}"
        f" {compact_number(tokens)} tokens of replies, or {compact_number(carried)} carried"
        f" ({share(carried, report.input)} of the input), and hides"
        f" {counted(outcome.needed_lines_lost, 'line')} that the agent went on to edit."
    )


def what_if_note(report: TeamReport) -> str:
    unchecked = max(outcome.calls_unchecked for _, outcome in report.what_ifs)
    calls = counted(unchecked, "call")
    return HELD_FIXED + (f" {calls} could not be tried." if unchecked else "")


def split_note(split: Split) -> str:
    if split.has_enough:
        return "A change is named only if chance alone gives one as large less than 1 time in 20."
    return f"There are too few sessions to tell: each side needs {FEWEST_SESSIONS}."


def recall_sentence(report: TeamReport) -> str:
    if not (recall := report.recall):
        return ""
    return (
        f"In the {counted(recall.runs, 'run')} with a patch, agents saw {recall.files_seen:,} of"
        f" {counted(recall.files, 'file')} ({share(recall.files_seen, recall.files)}) and"
        f" {recall.lines_seen:,} of {counted(recall.lines, 'line')}"
        f" ({share(recall.lines_seen, recall.lines)}) that the fixes change."
    )


def footnotes(report: TeamReport) -> list[str]:
    """What the totals rest on, and what they leave unchecked or leave out."""
    unverified = report.verdict.searches_and_reads - report.verdict.verified
    counts = (
        (unverified, "call", "could not be verified, and may have hidden more than is shown"),
        (report.without_tree, "session", "had no tree to replay on, so only the log was judged"),
        (report.without_usage, "log", "stated no token counts, so the text was measured instead"),
        (report.copied_calls, "call", "stood in more than one log, and counted once"),
    )
    sentences = (f"{counted(count, noun)} {words}." for count, noun, words in counts if count)
    return [ESTIMATE_NOTE, *sentences]


def share(part: int, whole: int) -> str:
    """A percentage that is rounded down, so that 100% means all."""
    if not whole:
        return "-"
    if 0 < 10 * part < whole:
        return f"{1000 * part // whole / 10}%" if 1000 * part >= whole else "<0.1%"
    return f"{100 * part // whole}%"
