"""Finds the smallest change to a call that shows the target, by running the candidates."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import NamedTuple

from grepglass.search.cancel import CancelToken
from grepglass.search.engine import Engine
from grepglass.search.explain.candidates import CandidateCalls, Candidates
from grepglass.search.explain.command_edits import editor_for, flow_mistakes, shell_mistakes
from grepglass.search.explain.diagnosis import Miss, diagnose
from grepglass.search.explain.edits import ArgumentMistake
from grepglass.search.explain.lookalikes import respellings
from grepglass.search.explain.target import Target
from grepglass.search.model import Call, Cause, FlagKind
from grepglass.search.pipeline.context import Context
from grepglass.search.pipeline.params import Switch
from grepglass.search.shell.programs.ripgrep import SEARCHED_STDIN

_MOST_TRIES = 60
_MOST_CHANGES = 4
_RED = "\x1b[31m"
_MATCHED_BUT_HIDDEN = (Cause.EXCLUDED, Cause.IGNORED, Cause.DOTFILE, Cause.BINARY, Cause.CAP)
_NEAR_MISSES = (*_MATCHED_BUT_HIDDEN, Cause.DIALECT, Cause.CASE)

_MistakeAndRemedy = tuple[ArgumentMistake, Call | None]


class _TriedCall(NamedTuple):
    call: Call
    worked: bool
    miss: Miss | None


class RemedySearch:
    """Runs changed calls until one shows the target."""

    def __init__(self, engine: Engine, target: Target, cancel: CancelToken) -> None:
        self._engine, self._target, self._cancel = engine, target, cancel
        self._tried: list[Call] = []

    def find(self, call: Call, miss: Miss) -> Call | None:
        """Try the same tool first, then a read where that is fair, then the harness's shell."""
        if miss.cause in (Cause.NO_MATCH, Cause.MISSING):
            return None
        candidates = self._candidates(call, miss)
        self._tried = [call]
        if remedy := self._first_to_work(candidates.with_same_tool(), (miss.cause,)):
            return remedy
        self._tried = [call]
        if remedy := next((c for c in candidates.reads() if c and self._try(c).worked), None):
            return remedy
        command = self._first_to_work(candidates.through_shell(), ())
        return command and self._without_colour(command)

    def mistake_behind(self, context: Context, miss: Miss) -> _MistakeAndRemedy | None:
        """The mistake in the call that ran in `context` that explains the miss, and a remedy.

        A mistake explains the miss if the call shows the target without it. Where nothing
        matched, it is enough that the target then matches, though a rule or a cap hides it.
        """
        call, error = context.call, miss.detail if miss.cause is Cause.ERROR else ""
        in_the_line = chain(
            _lookalikes_in_the_name(call, self._target),
            shell_mistakes(self._engine, call, self._cancel),
            flow_mistakes(self._engine, context, error),
        )
        if found := self._first_to_come_nearer(in_the_line, miss.cause):
            return found
        editor = editor_for(self._engine.profile, call, self._engine.roots.cwd, miss.source)
        found_nothing = miss.cause is Cause.NO_MATCH or miss.rule == SEARCHED_STDIN
        partly_mended: list[tuple[ArgumentMistake, Call, Miss]] = []
        for mistake in editor.mistakes() if editor else ():
            if not mistake.call or self._is_ruled_out(mistake):
                continue
            trial = self._try(mistake.call)
            if trial.worked:
                return mistake, mistake.call
            if found_nothing and trial.miss and trial.miss.cause in _MATCHED_BUT_HIDDEN:
                partly_mended.append((mistake, trial.call, trial.miss))
        if not partly_mended:
            return None
        mistake, mended, remaining = partly_mended[0]
        return mistake, self.find(mended, remaining)

    def shell_mistake_behind(self, call: Call) -> _MistakeAndRemedy | None:
        """For a line that cannot be replayed, the change that the shell made to a word."""
        mistakes = shell_mistakes(self._engine, call, self._cancel)
        return self._first_to_come_nearer(mistakes, Cause.ERROR)

    def _first_to_come_nearer(
        self, mistakes: Iterable[ArgumentMistake], cause: Cause
    ) -> _MistakeAndRemedy | None:
        """Find the first mistake whose correction shows the target, or else comes closer to it."""
        nearer: list[tuple[ArgumentMistake, Call, Miss]] = []
        for mistake in mistakes:
            if not mistake.call or self._is_ruled_out(mistake):
                continue
            trial = self._try(mistake.call)
            if trial.worked:
                return mistake, self._without_colour(trial.call)
            if trial.miss and trial.miss.cause in _NEAR_MISSES and trial.miss.cause is not cause:
                nearer.append((mistake, trial.call, trial.miss))
        return next(((mistake, self.find(mended, miss)) for mistake, mended, miss in nearer), None)

    def _is_ruled_out(self, mistake: ArgumentMistake) -> bool:
        """Whether the target matches in spite of the mistake."""
        if not mistake.control:
            return False
        miss = self._try(mistake.control).miss
        return not miss or miss.cause in _MATCHED_BUT_HIDDEN

    def _first_to_work(self, calls: Candidates, overcome: tuple[Cause, ...]) -> Call | None:
        """Find the first of the calls that shows the target.

        A call may remove one cause only to meet another that is not in `overcome`. If no call
        works, those calls are changed further.
        """
        promising: dict[Cause, tuple[Call, Miss]] = {}
        for call in calls:
            if not call or call in self._tried or len(self._tried) > _MOST_TRIES:
                continue
            self._tried.append(call)
            _, worked, miss = self._try(call)
            if worked:
                return call
            if miss and miss.cause not in (*overcome, Cause.NO_MATCH):
                promising.setdefault(miss.cause, (call, miss))
        if len(overcome) == _MOST_CHANGES:
            return None
        for cause, (call, miss) in promising.items():
            further = self._candidates(call, miss).with_same_tool()
            if remedy := self._first_to_work(further, (*overcome, cause)):
                return remedy
        return None

    def _try(self, call: Call) -> _TriedCall:
        reply, context = self._engine.trace(call, self._cancel)
        miss = diagnose(self._engine, reply, context, self._target)
        order_varies = any(flag.kind is FlagKind.ORDER_VARIES for flag in reply.flags)
        if not miss and reply.capped and order_varies:  # It survived the cap by luck.
            miss = Miss(Cause.CAP, source=context.sources[0])
        return _TriedCall(call, not miss and not reply.error, miss)

    def _without_colour(self, call: Call) -> Call:
        """On a terminal, ripgrep's colours break up the line that the model reads."""
        if _RED not in self._engine.call(call, cancel=self._cancel).text:
            return call
        editor = editor_for(self._engine.profile, call, self._engine.roots.cwd, None)
        plain = editor.with_switch(Switch.NO_COLOUR) if editor else None
        return plain if plain and self._try(plain).worked else call

    def _candidates(self, call: Call, miss: Miss) -> CandidateCalls:
        return CandidateCalls(self._engine, self._target, call, miss, self._cancel)


def _lookalikes_in_the_name(call: Call, target: Target) -> Iterator[ArgumentMistake]:
    """The call with the target's path spelt in its own characters, wherever it has lookalikes."""
    args, first = dict(call.args), ""
    for typed, real in respellings(target.shown):
        texts = {name: text for name, text in args.items() if isinstance(text, str)}
        if changes := {name: t.replace(typed, real) for name, t in texts.items() if typed in t}:
            args |= changes
            first = first or next(character for character in real if not character.isascii())
    if first:
        effect = (
            f"its name has U+{ord(first):04X}, and the call has a character that only looks alike"
        )
        yield ArgumentMistake(Call(call.tool, args), effect, Cause.ENCODING, is_whole_reason=True)
