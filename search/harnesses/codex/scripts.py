"""Turns a logged `exec` script into the calls that it made.

In code mode, Codex's model writes JavaScript that calls the tools. Newer logs record each command
that the script ran. Older ones do not, and the commands are then read from the script's text.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from grepglass.search.harnesses.codex.script_outputs import ScriptOutputs, outputs_in
from grepglass.search.harnesses.codex.script_trace import SHELL_TOOL, ScriptTrace, trace_script
from grepglass.search.harnesses.codex.script_values import ExitCodeOf, JsonOf, OutputOf
from grepglass.search.logs.edits import ApplyPatch, FileEdit
from grepglass.search.logs.session import LoggedCall
from grepglass.search.model import Call

_CUT = " truncated…"
_REPLAYED_ARGUMENTS = ("cmd", "workdir", "max_output_tokens", "tty")


@dataclass(slots=True)
class ScriptStep:
    """A tool call that a script made. `output` is None unless the model was shown it unchanged."""

    tool: str
    args: object
    output: str | None = None
    exit_code: int | None = None

    @property
    def is_command(self) -> bool:
        return self.tool == SHELL_TOOL

    @property
    def constant_args(self) -> dict[str, str | int]:
        """The arguments that the script spells out, rather than computes."""
        args = self.args if isinstance(self.args, dict) else {}
        return {name: value for name, value in args.items() if isinstance(value, str | int)}

    @property
    def replay(self) -> tuple[Call, ...]:
        """The command to replay, unless the script computes an argument that matters."""
        if not (self.is_command and isinstance(self.args, dict) and "cmd" in self.args):
            return ()
        needed = {name: self.args[name] for name in _REPLAYED_ARGUMENTS if name in self.args}
        return (Call(SHELL_TOOL, needed),) if needed.keys() <= self.constant_args.keys() else ()

    @property
    def patch(self) -> ApplyPatch | None:
        is_patch = self.tool == "apply_patch"
        return ApplyPatch(self.args) if is_patch and isinstance(self.args, str) else None


@dataclass
class LoggedScript:
    """An `exec` call, and what the log says about it apart from its reply."""

    call: LoggedCall
    parts: list[str] = field(default_factory=list)
    """The parts of the reply. The first is Codex's header."""
    commands: list[ScriptStep] = field(default_factory=list)
    """The commands that the log records, each with its whole output."""
    edits: list[FileEdit] = field(default_factory=list)
    """The changes that the log records."""


def calls_made_by(script: LoggedScript) -> list[LoggedCall]:
    """Give a call for each step if the outputs can be told apart, or else the script's own."""
    whole, trace = replace(script.call), trace_script(str(script.call.args))
    is_followed = trace.has_certain_calls and (whole.text or "").startswith("Script completed")
    outputs = outputs_in(script.parts[1:], trace.prints) if is_followed else ScriptOutputs()
    steps = _written_steps(trace, outputs)
    if script.commands and not _agree(steps, script.commands):
        steps = _recorded_commands(script) + [step for step in steps if not step.is_command]
    commands = [step for step in steps if step.is_command]
    if len(commands) == len(script.commands) == 1:
        commands[0].exit_code = script.commands[0].exit_code
    patches = [step.patch for step in steps if step.tool == "apply_patch"]
    has_known_patches = is_followed and bool(patches) and all(patches)
    whole.edits = tuple(filter(None, patches) if has_known_patches else script.edits)
    is_told_apart = bool(commands) and all(step.output is not None for step in commands)
    if is_told_apart and not _prints_one_result(script, trace):
        return _split(whole, steps, has_known_patches=has_known_patches)
    whole.replay = tuple(call for step in commands for call in step.replay)
    whole.is_reworded = not is_told_apart
    whole.exit_code = commands[0].exit_code if len(commands) == 1 else None
    return [whole]


def _written_steps(trace: ScriptTrace, outputs: ScriptOutputs) -> list[ScriptStep]:
    return [
        ScriptStep(tool, args, outputs.texts.get(index), outputs.exit_codes.get(index))
        for index, (tool, args) in enumerate(trace.calls)
    ]


def _agree(written: Sequence[ScriptStep], recorded: Sequence[ScriptStep]) -> bool:
    """Whether the script's text accounts for every command that ran, and for its output."""
    commands = [step for step in written if step.is_command]
    outputs = {step.output for step in recorded}
    return len(commands) == len(recorded) and all(
        step.replay and step.output is not None and (step.output in outputs or _CUT in step.output)
        for step in commands
    )


def _recorded_commands(script: LoggedScript) -> list[ScriptStep]:
    """Give the commands that the log records. Each keeps its output only if that was printed."""
    printed = "\n".join(script.parts[1:])
    return [
        step if step.output is not None and step.output in printed else replace(step, output=None)
        for step in script.commands
    ]


def _prints_one_result(script: LoggedScript, trace: ScriptTrace) -> bool:
    """Whether the reply holds the result of the script's only call, and nothing else."""
    certain = [printed.value for printed in trace.prints if printed.is_certain]
    whole_result = JsonOf({"output": OutputOf(0), "exit_code": ExitCodeOf(0)})
    is_alone = len(trace.calls) == 1 and len(script.commands) <= 1 and len(script.parts) <= 2
    return is_alone and certain in ([OutputOf(0)], [whole_result])


def _split(
    whole: LoggedCall, steps: Sequence[ScriptStep], *, has_known_patches: bool
) -> list[LoggedCall]:
    calls = [
        replace(
            whole,
            id=f"{whole.id}#{number}",
            tool=step.tool,
            args=step.constant_args,
            text=step.output or "",
            replay=step.replay,
            exit_code=step.exit_code,
            is_error=False,
            edits=(step.patch,) if step.patch and has_known_patches else (),
        )
        for number, step in enumerate(steps, 1)
    ]
    if whole.edits and not has_known_patches:
        patching = next((call for call in calls if call.tool == "apply_patch"), calls[-1])
        patching.edits = whole.edits
    return calls
