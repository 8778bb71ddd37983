"""The loop in which a model calls tools until it answers."""

from dataclasses import replace
from functools import partial

from grepglass.search.ask import prompts
from grepglass.search.ask.answer import InvestigationStep, Limits
from grepglass.search.ask.chat import ContextOverflow, ModelClient
from grepglass.search.ask.grounding import UncheckedAnswer
from grepglass.search.ask.history import MessageHistory
from grepglass.search.ask.messages import Json, MessageToModel, ModelTurn, ToolRequest, json_size
from grepglass.search.ask.provider import Endpoint
from grepglass.search.ask.seen_files import SeenFiles
from grepglass.search.ask.written_calls import looks_like_a_call, written_calls
from grepglass.search.errors import ErrorKind, GrepglassError
from grepglass.search.harnesses.default.find import FIND
from grepglass.search.model import Call, Failure, Reply
from grepglass.search.words import counted

_FAULTS_IN_A_ROW = 3
_MALFORMED = (ErrorKind.BAD_CALL, ErrorKind.UNKNOWN_TOOL, ErrorKind.BAD_ARGUMENT)
_NO_ROOM = Failure(ErrorKind.LIMIT, "your context has no room for this reply; call again next turn")


class Dialogue:
    """One model's investigation of one question."""

    def __init__(self, question: str, files: SeenFiles, endpoint: Endpoint, limits: Limits) -> None:
        self._files, self._endpoint, self._limits = files, endpoint, limits
        self._client = ModelClient(endpoint, files.cancel)
        self._tool_names = [*(tool.name for tool in files.adapter.tools), prompts.ANSWER_TOOL]
        instructions = prompts.instructions(question, limits)
        self._history = MessageHistory(instructions, question, self._tools, endpoint.context_tokens)
        self._faults = 0
        self._fit_replies_to_context()

    def run(self) -> UncheckedAnswer:
        """Get the model's answer. Raises `GrepglassError` if the model or its server fails."""
        self._history.listing = self._files.call(Call(FIND.name, {"pattern": "*"})).text
        answer = self._converse()
        if self._history.was_shortened:
            return answer.with_note("Some replies were shortened to fit the model's context.")
        return answer

    @property
    def _tools(self) -> tuple[Json, ...]:
        return prompts.tool_definitions(self._files.adapter.tools)

    def _converse(self) -> UncheckedAnswer:
        for number in range(1, self._limits.iterations):
            turn = self._next_turn(number, self._tools)
            if answer := self._act_on(turn, number):
                return answer
        self._history.add(None, MessageToModel(prompts.LAST_TURN))
        turn = self._next_turn(self._limits.iterations, prompts.tool_definitions(()))
        limit = f"The limit of {counted(self._limits.iterations, 'iteration')} ran out"
        if answer := self._answer_in(turn):
            return answer.with_note(f"{limit}, so the answer may be incomplete.")
        return UncheckedAnswer("", notes=(f"{limit} before the model answered.",))

    def _next_turn(self, number: int, tools: tuple[Json, ...]) -> ModelTurn:
        turn = self._send(tools, number)
        if turn.prompt_tokens:
            self._history.learn_token_size(turn.prompt_tokens)
            self._fit_replies_to_context()
        if turn.text and turn.requests:
            self._files.report(InvestigationStep(number, words=turn.text))
        return replace(turn, requests=turn.requests or written_calls(turn.text, self._tool_names))

    def _send(self, tools: tuple[Json, ...], number: int) -> ModelTurn:
        """Send the history. Each overflow shrinks it, until it is accepted or cannot shrink."""
        remark = partial(self._remark, number)
        while True:
            try:
                return self._client.complete(self._history.fitted(tools), remark)
            except ContextOverflow as overflow:
                remark("the request was too long for the model; shortening it")
                self._history.learn_overflow(overflow.context_tokens)
                self._fit_replies_to_context()

    def _fit_replies_to_context(self) -> None:
        # The limit only ever falls, so a later page may repeat lines but never skips any.
        self._files.adapter.limit_replies(self._history.reply_bytes)

    def _act_on(self, turn: ModelTurn, number: int) -> UncheckedAnswer | None:
        """Run the turn's calls, unless it does nothing but answer."""
        investigates = any(request.name != prompts.ANSWER_TOOL for request in turn.requests)
        if not investigates and (answer := self._answer_in(turn)):
            return answer
        if turn.requests:
            self._run_calls(turn, number)
        elif looks_like_a_call(turn.text, self._tool_names):
            self._remark(number, "the model wrote a tool call as text")
            self._history.add(turn, MessageToModel(prompts.CALL_AS_TEXT))
            self._count_fault("tool calls written as text")
        else:
            self._remark(number, "the model's reply was empty")
            self._history.add(None, MessageToModel(prompts.EMPTY_REPLY))
            self._count_fault("empty replies")
        return None

    def _run_calls(self, turn: ModelTurn, number: int) -> None:
        replies: list[Reply] = []
        room = self._history.room - json_size(turn.items)
        for request in turn.requests:
            # A reply that had to be cut before the model saw it would be logged as seen.
            fits = not replies or room >= self._history.reply_bytes
            replies.append(self._reply_to(request, number, fits=fits))
            room -= json_size(replies[-1].text)
        pairs = zip(turn.requests, replies, strict=True)
        messages = [MessageToModel(reply.text, request.id) for request, reply in pairs]
        if turn.requests[0].id is None:
            # The server knows of no call, so it would refuse a tool's message.
            messages = [MessageToModel("\n\n".join(reply.text for reply in replies))]
        self._history.add(turn, *messages)
        faults = [r.error.message for r in replies if r.error and r.error.kind in _MALFORMED]
        if len(faults) == len(replies):
            self._count_fault(f"malformed tool calls ({faults[-1]})")
        else:
            self._faults = 0

    def _reply_to(self, request: ToolRequest, number: int, *, fits: bool) -> Reply:
        call = Call(request.name, request.args or {})
        if request.args is None:
            problem = f"the arguments of {request.name} are not a JSON object"
        elif request.name == prompts.ANSWER_TOOL:
            problem = "call answer alone, with the text of your answer, once you have read enough"
        elif fits:
            return self._files.call(call, number)
        else:
            return self._files.refuse(call, _NO_ROOM, number)
        return self._files.refuse(call, Failure(ErrorKind.BAD_CALL, problem), number)

    def _answer_in(self, turn: ModelTurn) -> UncheckedAnswer | None:
        given = (request.args for request in turn.requests if request.name == prompts.ANSWER_TOOL)
        answer = next(filter(None, map(prompts.answer_from_arguments, given)), None)
        if not turn.requests and not looks_like_a_call(turn.text, self._tool_names):
            answer = prompts.answer_from_text(turn.text)
        if answer and turn.cut_short:
            return answer.with_note("The server cut the answer short at its length limit.")
        return answer

    def _remark(self, number: int, text: str) -> None:
        self._files.report(InvestigationStep(number, remark=text))

    def _count_fault(self, what: str) -> None:
        self._faults += 1
        if self._faults == _FAULTS_IN_A_ROW:
            message = f"{self._endpoint} sent nothing usable {self._faults} times running: {what}"
            raise GrepglassError(ErrorKind.MODEL, message)
