import json

import pytest

from grepglass.search.harnesses.codex.scripts import LoggedScript, ScriptStep, calls_made_by
from grepglass.search.logs.edits import ApplyPatch
from grepglass.search.logs.session import LoggedCall
from grepglass.search.model import Call

HEADER = "Script completed\nWall time 0.1 seconds\nOutput:\n"
RUN_A, RUN_B = 'tools.exec_command({cmd: "cat a"})', "tools.exec_command({'cmd': `cat b`})"
BOTH = f"const rs = await Promise.all([{RUN_A}, {RUN_B}]);"
RESULTS = [{"chunk_id": "1", "exit_code": 0, "output": text} for text in ("A\n", "B\n")]


def made_by(source, *printed, header=HEADER, recorded=()):
    parts = [header, *printed]
    call = LoggedCall("c1", "exec", source, "\n".join(parts))
    return calls_made_by(LoggedScript(call, parts, list(recorded)))


def commands(calls):
    return [each.args["cmd"] for call in calls for each in call.replay]


@pytest.mark.parametrize("printed", ["r.output", "JSON.stringify(r)", "r"])
def test_a_script_of_one_command_stays_one_call(printed):
    source = r"""const r = await tools.exec_command({cmd:"rg \"\u00e9\\b\"\n",workdir:'/a',
        yield_time_ms: 1000, max_output_tokens: 2_000}); text(%s)"""
    reply = "A\n" if printed == "r.output" else json.dumps(RESULTS[0])
    (call,) = made_by(source % printed, reply)
    args = {"cmd": 'rg "é\\b"\n', "workdir": "/a", "max_output_tokens": 2000}
    assert (call.id, call.tool, call.is_reworded) == ("c1", "exec", False)
    assert call.replay == (Call("exec_command", args),)


@pytest.mark.parametrize(
    ("source", "printed"),
    [
        (
            f"const a = await {RUN_A}, b = await {RUN_B}; text(a.output); text(b.output)",
            ["A\n", "B\n"],
        ),
        (f"text(await {RUN_A}); text(await {RUN_B})", list(map(json.dumps, RESULTS))),
        (BOTH + "for (const {output} of rs) text(output)", ["A\n", "B\n"]),
        (BOTH + "for (let i = 0; i < rs.length; i++) { text(rs[i].output) }", ["A\n", "B\n"]),
        (BOTH + "text(JSON.stringify(rs))", [json.dumps(RESULTS)]),
        (BOTH + "text(rs.map(r => r.output).join('\\n---\\n'))", ["A\n\n---\nB\n"]),
        (
            BOTH + "rs.forEach((r, i) => text(`# ${i + 1} (${r.exit_code})\\n${r.output}`))",
            ["# 1 (0)\nA\n", "# 2 (0)\nB\n"],
        ),
        (
            """const names = ["a", "b"], out = [];
            for (const name of names) out.push(await tools.exec_command({cmd: "cat " + name}));
            for (const [i, r] of out.entries()) { text(names[i]); text(r.output ?? "") }""",
            ["a", "A\n", "b", "B\n"],
        ),
        (
            """const run = async (cmd) => { return await tools.exec_command({cmd}) };
            const rs = await Promise.allSettled(["cat a", "cat b"].map(run));
            rs.forEach((r, i) => text(r.status === "fulfilled" ? {i, ...r.value} : r.reason))""",
            list(map(json.dumps, RESULTS)),
        ),
    ],
)
def test_commands_whose_outputs_can_be_told_apart_become_calls(source, printed):
    calls = made_by(source, *printed)
    assert [(call.id, call.text) for call in calls] == [("c1#1", "A\n"), ("c1#2", "B\n")]
    assert commands(calls) == ["cat a", "cat b"]


@pytest.mark.parametrize(
    ("ending", "printed"),
    [
        ("text(rs.map(r => r.output).join('\\n'))", ["A\n\nB\n"]),
        ("text(rs[0].output + rs[1].output)", ["A\nB\n"]),
        ("text(rs.map(r => r.output).join('---'))", ["A---1---B"]),
        ("for (const r of rs) text(r.output.slice(0, 1))", ["A", "B"]),
        ("for (const r of rs) text(r.output)", ["Only one was not empty."]),
        ("rs.reverse(); for (const r of rs) text(r.output)", ["B\n", "A\n"]),
        ("for (const r of rs) { r.output = r.output.trim(); text(r.output) }", ["A", "B"]),
        ("text(rs[0].output)", ["A\n"]),
    ],
)
def test_otherwise_the_script_stays_one_call_whose_text_is_not_trusted(ending, printed):
    (call,) = made_by(BOTH + ending, *printed)
    assert (call.id, call.is_reworded, commands([call])) == ("c1", True, ["cat a", "cat b"])


def test_outputs_printed_as_parallel_commands_end_are_not_attributed():
    run = "async cmd => text((await tools.exec_command({cmd})).output)"
    (call,) = made_by(f'await Promise.all(["cat a", "cat b"].map({run}))', "B\n", "A\n")
    assert (call.is_reworded, commands([call])) == (True, ["cat a", "cat b"])


def test_the_commands_that_the_log_records_serve_where_the_script_computes_them():
    recorded = [ScriptStep("exec_command", {"cmd": f"cat {name}"}, name * 3, 0) for name in "ab"]
    source = "for (const cmd of load()) text((await tools.exec_command({cmd})).output)"
    calls = made_by(source, "aaa", "bbb", recorded=recorded)
    assert [(call.args["cmd"], call.text) for call in calls] == [("cat a", "aaa"), ("cat b", "bbb")]


def test_a_patch_in_a_script_is_an_edit_at_its_place():
    source = f'const p = "PATCH"; await tools.apply_patch(p); text((await {RUN_A}).output)'
    patch, read = made_by(source, "A\n")
    assert (patch.edits, read.edits, read.text) == ((ApplyPatch("PATCH"),), (), "A\n")
    (failed,) = made_by(source, header="Script failed\n")
    assert failed.edits == ()


@pytest.mark.parametrize(
    "source",
    [
        "const f = () => f(); f()",
        'let s = "ab";' + "s += s;" * 60,
        "let a = [1];" + "a = [...a, ...a];" * 60,
        "let a = [1];" + "a = [a, a];" * 60 + "text(a)",
        "for (let i = 0; i < 9999; i++) for (let j = 0; j < 9999; j++) text(j)",
        "[" * 5000,
        'tools.exec_command({cmd: "\\u{110000}\\xZZ',
    ],
    ids=lambda source: source[:20],
)
def test_a_script_that_cannot_be_followed_is_listed_and_no_more(source):
    (call,) = made_by(source, "[]")
    assert (call.replay, call.is_reworded) == ((), True)
