"""Why a call did not show a target, in one sentence, with a remedy that was seen to work."""

import os
from dataclasses import dataclass, replace
from typing import Any

from grepglass.search.backends.runner import Runner
from grepglass.search.cancel import CancelToken
from grepglass.search.engine import Engine
from grepglass.search.errors import ErrorKind, GrepglassError
from grepglass.search.explain.diagnosis import Miss, diagnose, row_of
from grepglass.search.explain.edits import ArgumentMistake
from grepglass.search.explain.remedies import RemedySearch
from grepglass.search.explain.target import Target, find_target, split_target
from grepglass.search.harnesses.kit.sparse_checkouts import sparse_rule_for
from grepglass.search.model import Call, Cause, DenyRule, FlagKind, Reply, Rule, cause_label
from grepglass.search.scope.rules import NESTED_REPOSITORY
from grepglass.search.shell.programs.git import UNTRACKED

_CAUSE_OF_BAD_TARGET = {
    ErrorKind.MISSING: Cause.MISSING,
    ErrorKind.BAD_ARGUMENT: Cause.MISSING,
    ErrorKind.OUTSIDE_ROOTS: Cause.OUTSIDE_ROOTS,
}
_MAY_HIDE_A_MISTAKE = (
    Cause.NO_MATCH,
    Cause.LINE_CUT,
    Cause.OUTSIDE_PATH,
    Cause.ARGUMENTS,
    Cause.GLOB,
    Cause.ERROR,
)
_SENTENCES = {
    Cause.EXCLUDED: "The harness keeps {target} out of its results",
    Cause.IGNORED: "{target} is ignored",
    Cause.DOTFILE: "{target} is a dotfile, or in a dot folder, and this search skips those",
    Cause.SYMLINK: "{target} is behind a symbolic link, and this search does not follow links",
    Cause.TOO_LARGE: "{target} is in a file too large for this tool",
    Cause.BINARY: "{target} is in a file that this tool takes for binary",
    Cause.ENCODING: "{target} is not stored as the characters that the call gave",
    Cause.ERROR: "The call failed, so {target} never came back",
    Cause.OFFSET: "{target} comes before the part that the call asked for",
    Cause.CAP: "{target} comes {label}",
    Cause.LINE_CUT: "{target} was shown only in part",
    Cause.GLOB: "The call's glob keeps {target} out",
    Cause.CASE: "The letter case of {target} differs from the call's",
    Cause.DIALECT: "This backend does not read the pattern as it was meant, so {target} is missed",
    Cause.MULTI_LINE: "The match at {target} spans lines, and this search reads one line at a time",
    Cause.QUOTING: "The shell changed the command before it ran, so {target} was not shown",
    Cause.LINE_ENDING: "A carriage return ends {target}, and the pattern does not allow for it",
    Cause.ARGUMENTS: "The call's arguments changed the search, so {target} was not shown",
    Cause.OUTSIDE_PATH: "{target} is not under the path that the call was given",
    Cause.RANK: "{target} is ranked below the limit",
    Cause.NO_MATCH: "{target} really does not match",
}
_SENTENCES_BY_RULE = {
    NESTED_REPOSITORY: "{target} is in a submodule or nested repository, which this search skips",
    UNTRACKED.rule: "git does not track {target}, and this command looks at tracked files only",
}
"""These count as `excluded`, though the rule is git's and not the harness's."""


@dataclass(frozen=True, slots=True)
class Explanation:
    """Whether a call showed a target, and if not, why, and what would."""

    seen: bool
    sentence: str
    cause: Cause | None = None
    rule: Rule | None = None
    remedy: Call | None = None
    """A call that this profile accepts, and that showed the target when we ran it."""

    def to_json(self) -> dict[str, Any]:
        return {
            "seen": self.seen,
            "cause": self.cause and self.cause.value,
            "rule": self.rule and self.rule.location,
            "rule_pattern": (self.rule and self.rule.pattern) or None,
            "sentence": self.sentence,
            "remedy": self.remedy and self.remedy.to_json(),
        }


def why(
    engine: Engine,
    call: Call,
    target: str,
    reply: Reply | None = None,
    cancel: CancelToken | None = None,
    *,
    with_remedy: bool = True,
) -> Explanation:
    """Explain `target`, a `path[:line]`. Give `reply` if the model's differs from a fresh one."""
    cancel, engine = cancel or CancelToken(), engine.assuming_unchanged()
    try:
        found = find_target(target, engine.roots, cancel)
    except GrepglassError as error:
        is_missing = error.kind is ErrorKind.MISSING
        if is_missing and (left_out := _outside_sparse_checkout(engine, call, target, cancel)):
            return left_out
        return Explanation(
            False, _sentence(error.message), _CAUSE_OF_BAD_TARGET.get(error.kind, Cause.ERROR)
        )
    denied_by = engine.profile.rule_denying(found.path)
    explanation = _explain(engine, call, found, reply, cancel, with_remedy and not denied_by)
    if explanation.seen or not denied_by or explanation.rule == denied_by:
        return explanation
    sentence = f"{explanation.sentence} No remedy is offered, since {denied_by} denies this file."
    return replace(explanation, sentence=sentence, remedy=None)


def _explain(
    engine: Engine,
    call: Call,
    found: Target,
    reply: Reply | None,
    cancel: CancelToken,
    with_remedy: bool,
) -> Explanation:
    fresh, context = engine.trace(call, cancel)
    remedies = RemedySearch(engine, found, cancel)
    was_refused = fresh.error and fresh.error.kind is ErrorKind.NOT_REPLAYED
    if fresh.error and was_refused and not _shows(reply, found, engine):
        if behind := remedies.shell_mistake_behind(call):
            return _explain_mistake(*behind, found)
        return Explanation(False, _sentence(f"We cannot tell: {fresh.error.message}"), Cause.ERROR)
    miss = diagnose(engine, reply or fresh, context, found)
    if not miss:
        return Explanation(True, _seen_sentence(reply or fresh, found, engine))
    if fresh.error and isinstance(rule := fresh.error.rule, DenyRule):
        return Explanation(False, f"A deny rule stopped the call ({rule}).", Cause.EXCLUDED, rule)
    if isinstance(miss.rule, DenyRule):
        sentence = f"A deny rule keeps {found} from the agent ({miss.rule})."
        return Explanation(False, sentence, Cause.EXCLUDED, miss.rule)
    if miss.cause is Cause.WRAPPER:
        sentence = f"The plain command shows {found}, but {miss.rule} left it out."
        return Explanation(False, sentence, miss.cause, miss.rule)
    if reply and _is_unexplained(miss, reply) and _shows(fresh, found, engine):
        return _only_in_replay(reply, found)
    if miss.cause in _MAY_HIDE_A_MISTAKE and (behind := remedies.mistake_behind(context, miss)):
        return _explain_mistake(*behind, found)
    remedy = remedies.find(call, miss) if with_remedy else None
    if found.line_in_editor and miss.cause is Cause.OFFSET:
        return Explanation(False, _lone_cr_sentence(found), Cause.LINE_ENDING, remedy=remedy)
    return replace(_explain_miss(miss, found), remedy=remedy)


def _outside_sparse_checkout(
    engine: Engine, call: Call, target: str, cancel: CancelToken
) -> Explanation | None:
    """Such a file is in git but not in the folder, so only a call that asks git can show it."""
    name, line = split_target(target)
    path, runner = engine.roots.resolve(name), Runner(engine.roots, cancel)
    if not (rule := sparse_rule_for(path, runner)):
        return None
    found = Target(path, engine.roots.display(path), line)
    if _shows(reply := engine.call(call, cancel=cancel), found, engine):
        return Explanation(True, _seen_sentence(reply, found, engine))
    sentence = f"git tracks {found.shown}, but this sparse checkout leaves it out ({rule})."
    return Explanation(False, sentence, Cause.EXCLUDED, rule)


def _lone_cr_sentence(target: Target) -> str:
    return (
        f"This tool does not end a line at a CR with no LF after it, so line "
        f"{target.line_in_editor} of {target.shown} is part of its line {target.line}."
    )


def _explain_mistake(mistake: ArgumentMistake, remedy: Call | None, target: Target) -> Explanation:
    if mistake.is_whole_reason:
        sentence = f"{target} was not shown: {mistake.effect}."
        return Explanation(False, sentence, mistake.cause, remedy=remedy)
    return replace(_explain_miss(Miss(mistake.cause, None, mistake.effect), target), remedy=remedy)


def _shows(reply: Reply | None, target: Target, engine: Engine) -> bool:
    return bool(reply and row_of(reply, target, engine.roots))


def _is_unexplained(miss: Miss, reply: Reply) -> bool:
    return miss.cause is Cause.ARGUMENTS or (miss.cause is Cause.ERROR and not reply.error)


def _only_in_replay(reply: Reply, target: Target) -> Explanation:
    sentence = f"The same call shows {target} now, but this reply did not"
    if reply.capped:
        return Explanation(False, f"{sentence}: it was capped, and order varies.", Cause.CAP)
    return Explanation(
        False, f"{sentence}: the files or the harness's state differed.", Cause.ERROR
    )


def _explain_miss(miss: Miss, target: Target) -> Explanation:
    if by_git := _SENTENCES_BY_RULE.get(miss.rule):
        return Explanation(False, _sentence(by_git.format(target=target)), miss.cause, miss.rule)
    sentence = _SENTENCES[miss.cause].format(target=target, label=cause_label(Cause.CAP, miss.rule))
    if miss.cause is Cause.SYMLINK and os.path.islink(target.path):
        sentence = f"{target.shown} is a symbolic link, and this search does not follow links"
    if miss.rule and miss.cause not in (Cause.CAP, Cause.ERROR):
        sentence += f" by {miss.rule}" if miss.cause is Cause.IGNORED else f" ({miss.rule})"
    if miss.detail:
        sentence += ": " + " ".join(line.strip() for line in miss.detail.strip().splitlines())
    return Explanation(False, _sentence(sentence), miss.cause, miss.rule)


def _seen_sentence(reply: Reply, target: Target, engine: Engine) -> str:
    row = row_of(reply, target, engine.roots)
    if row and row.score:
        return f"The agent saw {target}: it ranks {row.score.rank}, scoring {row.score.total:.3f}."
    if row and row.line is None and target.line is not None:
        return f"The agent saw the name of {target.shown}; this call shows no lines."
    if reply.capped and any(flag.kind is FlagKind.ORDER_VARIES for flag in reply.flags):
        return f"The agent saw {target} this time; order varies, so the cap may drop it next time."
    return f"The agent saw {target}."


def _sentence(words: str) -> str:
    return words if words.endswith((".", "?", "!")) else words + "."
