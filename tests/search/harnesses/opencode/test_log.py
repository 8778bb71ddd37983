import json

from grepglass.search.logs.edits import ApplyPatch
from grepglass.search.sessions.discovery import find_sessions

from support.logs import CWD, START, load, millis, transcript, write, write_store

INFO = {"id": "ses_1", "projectID": "p", "directory": CWD, "time": {"created": millis()}}


def tool(name, second=1, **state):
    state = {"status": "completed", "input": {}, "time": {"start": millis(second)}} | state
    return {"type": "tool", "tool": name, "callID": f"c{second}", "state": state}


def export(*parts):
    return {"info": INFO, "messages": [{"info": {"role": "assistant"}, "parts": list(parts)}]}


def test_a_store_lists_its_sessions_and_folds_in_subagents(home):
    folder = home / ".local/share/opencode"
    write(folder / "tool-output/tool_9", "all of it")
    spilled = {"truncated": True, "exit": 0, "outputPath": "/old/opencode/tool-output/tool_9"}
    session = {"directory": CWD, "title": "Totals", "version": "1.19.0", "time_created": millis()}
    messages = [
        ("ses_1", "user", {"type": "text", "text": "Go"}),
        ("ses_1", "assistant", tool("task", 1, output="report")),
        ("ses_2", "assistant", tool("bash", 2, output="tail", metadata=spilled)),
        ("ses_1", "assistant", {"type": "text", "text": "Done."}),
    ]
    message_rows, part_rows = [], []
    for n, (owner, role, part) in enumerate(messages):
        keys = {"id": f"m{n}", "session_id": owner, "time_created": millis(n)}
        data = {"role": role, "modelID": "m-1", "time": {"created": millis(n)}}
        message_rows.append(keys | {"data": data})
        part_rows.append(keys | {"message_id": f"m{n}", "data": part})
    child = session | {"id": "ses_2", "parent_id": "ses_1", "agent": "explore"}
    rows = [session | {"id": "ses_1"}, child]
    write_store(folder / "opencode.db", session=rows, message=message_rows, part=part_rows)

    assert [(s.id, s.title, s.started) for s in find_sessions(home)] == [("ses_1", "Totals", START)]
    loaded = load("ses_1")
    assert transcript(loaded) == [
        "user: Go",
        "task -> report",
        "[explore] bash -> tail",
        "agent: Done.",
    ]
    assert (loaded.harness, loaded.version, loaded.model) == ("opencode", "1.19.0", "m-1")
    assert (loaded.calls[1].spill.read(), loaded.calls[1].truncated) == ("all of it", True)


def test_an_export_gives_errors_interruptions_and_unanswered_calls(tmp_path):
    interrupted = {"interrupted": True, "output": "so far"}
    document = export(
        tool("read", 1, status="error", error="File not found"),
        tool("bash", 2, status="error", error="aborted", metadata=interrupted),
        tool("grep", 3, status="running"),
    )
    text = "Exporting session: ses_1\n" + json.dumps(document, indent=2)
    calls = load(write(tmp_path / "export.json", text)).calls
    assert [(c.text, c.is_error) for c in calls] == [
        ("File not found", True),
        ("so far", True),
        (None, None),
    ]


def test_the_count_of_a_capped_grep_is_no_total(tmp_path):
    document = export(tool("grep", output="…", metadata={"matches": 100, "truncated": True}))
    assert load(write(tmp_path / "export.json", document)).calls[0].total is None


def test_older_releases_kept_a_file_for_each_part(home):
    storage = home / ".local/share/opencode/storage"
    write(storage / "session/p/ses_1.json", INFO)
    write(storage / "message/ses_1/msg_1.json", {"role": "assistant"})
    write(storage / "part/msg_1/prt_1.json", tool("edit", input={"filePath": "a.py"}, output="ok"))
    session = load("ses_1")
    assert (transcript(session), session.calls[0].edited) == (["edit -> ok"], ("a.py",))


def test_a_turn_gives_the_text_that_its_files_had_and_an_edit_gives_its_diff(tmp_path):
    diff = "--- a.py\n+++ a.py\n@@ -1,2 +1,2 @@\n one\n-two\n\\ No newline at end of file\n+2\n"
    changes = [{"file": "a.py", "patch": diff}, {"file": "b.py", "before": "b\n"}]
    edit = tool("edit", 2, output="ok", metadata={"filediff": {"file": "a.py", "patch": diff}})
    messages = [
        {"info": {"role": "user", "summary": {"diffs": changes}}, "parts": []},
        {"info": {"role": "assistant", "path": {"root": CWD}}, "parts": [tool("glob"), edit]},
    ]
    first, second = load(write(tmp_path / "x.json", {"info": INFO, "messages": messages})).calls
    assert first.originals == {f"{CWD}/a.py": "one\ntwo", f"{CWD}/b.py": "b\n"}
    assert (second.originals, second.edits) == ({}, (ApplyPatch(diff),))
