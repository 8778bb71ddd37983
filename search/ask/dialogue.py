"""The loop in which a model calls tools until it answers."""

from dataclasses import replace

from grepglass.search.ask import prompts
from grepglass.search.ask.answer import InvestigationStep, Limits
from grepglass.search.ask.chat import ChatMessage, Json, ToolRequest, complete
from grepglass.search.ask.grounding import DraftAnswer
from grepglass.search.ask.provider import Endpoint
from grepglass.search.ask.seen_files import SeenFiles
from grepglass.search.errors import ErrorKind, GrepglassError
from grepglass.search.harnesses.default.find import FIND
from grepglass.search.model import Call, Failure, Reply
from grepglass.search.words import counted

_FAULTS_IN_A_ROW = 3
_MALFORMED = (ErrorKind.BAD_CALL, ErrorKind.UNKNOWN_TOOL, ErrorKind.BAD_ARGUMENT)


class Dialogue:
    def __init__(self, desk: SeenFiles, endpoint: Endpoint, limits: Limits) -> None:
        self._desk = desk
        self._endpoint = endpoint
        self._limits = limits
        self._history: list[Json] = []
        self._faults = 0

    def run(self, question: str) -> DraftAnswer:
        """The model's answer, unchecked. Raises `GrepglassError` if the model or server fails."""
        listing = self._desk.call(Call(FIND.name, {"pattern": "*"}))
        self._history = prompts.opening(question, listing.text, self._limits)
        for turn in range(1, self._limits.iterations):
            message = self._next_message(turn, prompts.offer(self._desk.tools))
            if draft := self._act_on(message, turn):
                return draft
        return self._last_turn()

    def _last_turn(self) -> DraftAnswer:
        self._history.append({"role": "user", "content": prompts.LAST_TURN})
        message = self._next_message(self._limits.iterations, prompts.offer(()))
        limit = f"The limit of {counted(self._limits.iterations, 'iteration')} ran out"
        if draft := _answer_in(message):
            note = f"{limit}, so the answer may be incomplete."
            return replace(draft, notes=(*draft.notes, note))
        return DraftAnswer("", notes=(f"{limit} before the model answered.",))

    def _next_message(self, turn: int, tools: list[Json]) -> ChatMessage:
        def remark(text: str) -> None:
            self._desk.report(InvestigationStep(turn, remark=text))

        message = complete(self._endpoint, self._history, tools, self._desk.cancel, remark)
        if message.text and message.requests:
            self._desk.report(InvestigationStep(turn, words=message.text))
        return message

    def _act_on(self, message: ChatMessage, turn: int) -> DraftAnswer | None:
        """Run the message's calls, unless it does nothing but answer."""
        investigates = any(request.name != prompts.ANSWER_TOOL for request in message.requests)
        if not investigates and (draft := _answer_in(message)):
            return draft
        if not message.requests:
            self._desk.report(InvestigationStep(turn, remark="the model's reply was empty"))
            self._history.append({"role": "user", "content": prompts.EMPTY_REPLY})
            self._count_fault("empty replies")
            return None
        replies = [self._reply_to(request, turn) for request in message.requests]
        self._history.append(message.to_json())
        for request, reply in zip(message.requests, replies, strict=True):
            self._history.append(
                {"role": "tool", "tool_call_id": request.id, "content": reply.text}
            )
        faults = [r.error.message for r in replies if r.error and r.error.kind in _MALFORMED]
        if len(faults) == len(replies):
            self._count_fault(f"malformed tool calls ({faults[-1]})")
        else:
            self._faults = 0
        return None

    def _reply_to(self, request: ToolRequest, turn: int) -> Reply:
        call = Call(request.name, request.args or {})
        if request.args is None:
            problem = f"the arguments of {request.name} are not a JSON object"
        elif request.name == prompts.ANSWER_TOOL:
            problem = "call answer alone, with the text of your answer, once you have read enough"
        else:
            return self._desk.call(call, turn)
        return self._desk.refuse(call, Failure(ErrorKind.BAD_CALL, problem), turn)

    def _count_fault(self, what: str) -> None:
        self._faults += 1
        if self._faults == _FAULTS_IN_A_ROW:
            message = f"{self._endpoint} sent nothing usable {self._faults} times running: {what}"
            raise GrepglassError(ErrorKind.MODEL, message)


def _answer_in(message: ChatMessage) -> DraftAnswer | None:
    given = (request.args for request in message.requests if request.name == prompts.ANSWER_TOOL)
    draft = next(filter(None, map(prompts.draft_from_arguments, given)), None)
    if not message.requests:
        draft = prompts.draft_from_text(message.text)
    if draft and message.cut_short:
        return replace(draft, notes=("The server cut the answer short at its length limit.",))
    return draft
