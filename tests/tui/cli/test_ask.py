import json
import subprocess
import sys
from pathlib import Path

from support.bundles import contracts_zip
from support.model_server import Http, answers, calls, model_server, reads

GREPGLASS = Path(sys.executable).with_name("grepglass")
LEASE = "legal/lease.pdf"


def ask(root, *args):
    command = [GREPGLASS, "ask", "who may assign?", "--root", root, *args]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def test_json_has_the_answer_its_citations_and_the_files(tmp_path):
    with model_server(reads(LEASE), answers("Nobody.", (LEASE, "No assignment"))) as server:
        server.set_up_as_provider()
        choices = "--prefix", "legal", "--model", "big", "--reasoning-effort", "max", "--json"
        result = ask(contracts_zip(tmp_path), *choices)
    answer = json.loads(result.stdout)
    assert (result.returncode, result.stderr) == (0, "")
    assert answer["answer"].startswith("Nobody.\n\n[Model-written (big on local).")
    assert answer["citations"] == [
        {"path": LEASE, "excerpt": "No assignment", "line": 2, "page": 2}
    ]
    assert (answer["filesInspected"], answer["modelWritten"]) == ([LEASE], True)
    assert server.requests[0]["reasoning_effort"] == "max"


def test_text_shows_the_provider_the_turns_and_no_control_codes(tmp_path):
    page = calls(("read_file", {"path": LEASE, "limit": 2}))
    with model_server(page, answers("No\x1b[2Jbody.", (LEASE, "No assignment"))) as server:
        server.set_up_as_provider()
        result = ask(contracts_zip(tmp_path))
    assert "asking tiny on local at 127.0.0.1" in result.stderr
    assert f' 1  read_file path="{LEASE}" limit=2  → CAPPED 2 of 3 lines, hidden 1' in result.stderr
    assert f"[1] {LEASE}:2 (page 2)\n    No assignment\n" in result.stdout
    assert "\x1b" not in result.stdout


def test_a_failure_exits_2_and_still_prints_what_was_inspected(tmp_path):
    with model_server(reads(LEASE), Http(401)) as server:
        server.set_up_as_provider()
        result = ask(contracts_zip(tmp_path), "--json")
    assert result.returncode == 2
    assert json.loads(result.stdout)["filesInspected"] == [LEASE]
    assert "refused the key (HTTP 401)" in result.stderr


def test_with_no_provider_and_nothing_to_cite_it_exits_1(tree):
    result = ask(tree({}), "--json")
    assert result.returncode == 1
    assert json.loads(result.stdout)["answer"].startswith("No model wrote an answer. No passage")


def test_a_limit_past_its_maximum_is_refused(tree):
    result = ask(tree({}), "--max-iterations", "51")
    assert result.returncode == 2
    assert "1<=x<=50" in result.stderr
