import html
import json
import shutil

import pytest
from click.testing import CliRunner

from grepglass.search import GrepglassError
from grepglass.search.sessions import SessionDigester, resolve_sessions
from grepglass.search.sessions.reports.team import digesting
from grepglass.search.settings import cache_folder
from grepglass.tui.cli import audit, report

from support.logs import CWD, pi_call, pi_entry, pi_header, pi_log, write

pytestmark = pytest.mark.ripgrep

DAY = 86400


def run(*words, command=report.command):
    return CliRunner().invoke(command, list(map(str, words)), catch_exceptions=False)


def totals(*words):
    return json.loads(run(*words, "--json").stdout)


def wasteful_log(session_id, second=0, cwd=CWD):
    return [
        pi_header(session_id, cwd, second),
        pi_entry("user", "Fix | the <b>total</b> --password hunter22", second),
        *pi_call("c1", "grep", {"pattern": 'total"'}, "No matches found", second),
        *pi_call("c2", "grep", {"pattern": "total"}, "cart.py:3: total = 0", second),
    ]


@pytest.fixture
def root(tree):
    return tree({"cart.py": "\n\ntotal = 0\n"})


@pytest.fixture
def logs(tmp_path):
    write(tmp_path / "logs/a.jsonl", wasteful_log("a1"))
    write(tmp_path / "logs/b.jsonl", pi_log("b1", second=10 * DAY))
    return tmp_path / "logs"


def test_the_totals_are_those_of_the_audits(logs, root):
    lines = run(logs, "--root", root, "--json", command=audit.command).stdout.splitlines()
    audits, found = list(map(json.loads, lines)), totals(logs, logs / "a.jsonl", "--root", root)
    assert (found["sessions"], found["findings"]) == (2, {"misled": 0, "wasted": 1, "note": 0})
    for field in ("searches_and_reads", "verified"):
        assert found[field] == sum(each[field] for each in audits) > 0
    assert found["tokens"] == sum(call["tokens"] for each in audits for call in each["calls"])


def test_by_default_it_is_of_this_projects_sessions(home, root, monkeypatch):
    write(home / ".pi/agent/sessions/x/a.jsonl", wasteful_log("a1", cwd=str(root)))
    write(home / ".pi/agent/sessions/y/b.jsonl", pi_log("b1"))
    monkeypatch.chdir(root)
    assert (totals()["sessions"], totals()["verified"]) == (1, 2)


def test_since_until_and_split_go_by_when_a_session_began(logs):
    assert totals(logs, "--until", "2026-06-01")["findings"]["wasted"] == 1
    assert totals(logs, "--until", "2026-06-01")["sessions"] == 1
    assert "too few sessions to tell" in run(logs, "--split", "2026-06-01").stdout
    assert totals(logs, "--since", "2026-06-01")["sessions"] == 1
    with pytest.raises(GrepglassError, match="--since must be an age"):
        run(logs, "--since", "lately")


def test_a_folder_of_patches_gives_file_and_line_recall(logs, root, tmp_path):
    header = "--- a/cart.py\n+++ b/cart.py\n"
    write(tmp_path / "fixes/a.diff", header + "@@ -3 +3 @@\n-total = 0\n+total = 1\n")
    write(tmp_path / "fixes/b1.patch", header + "@@ -1,2 +1 @@\n-\n-\n+import tax\n")
    found = totals(logs, "--root", root, "--patch", tmp_path / "fixes")
    recall = {"runs": 2, "files": 2, "files_seen": 2, "lines": 3, "lines_seen": 1}
    assert found["patch"].items() >= recall.items()
    assert [(run["id"], run["line_recall"]) for run in found["patch_by_run"]] == [
        ("b1", 0),
        ("a1", 1),
    ]


def test_one_bad_log_costs_only_itself(logs, tmp_path):
    result = run(logs, write(tmp_path / "bad.jsonl", "{"), "--json")
    found = json.loads(result.stdout)
    assert (found["sessions"], found["unreadable_logs"]) == (2, 1)
    assert "bad.jsonl" in result.stderr


def test_only_a_log_that_changed_is_audited_again(logs, root, monkeypatch):
    first, audited, real = totals(logs, "--root", root), [], digesting.digest_of

    def spy(audit, *others, **options):
        audited.append(audit.session.id)
        return real(audit, *others, **options)

    monkeypatch.setattr(digesting, "digest_of", spy)
    assert (totals(logs, "--root", root), audited) == (first, [])
    write(logs / "b.jsonl", wasteful_log("b1", second=60))
    assert (totals(logs, "--root", root)["findings"]["wasted"], audited) == (2, ["b1"])


@pytest.mark.parametrize("options", [[], ["--today"]])
def test_a_cached_figure_follows_the_tree(logs, root, options):
    assert totals(logs, "--root", root, *options)["verified"] > 0
    (root / "cart.py").unlink()
    cached = totals(logs, "--root", root, *options)
    assert cached == totals(logs, "--root", root, *options, "--refresh")
    assert cached["verified"] < cached["searches_and_reads"]


def test_a_refusal_is_not_kept_once_its_cause_has_gone(root, tmp_path, monkeypatch):
    log = write(tmp_path / "a.jsonl", wasteful_log("a1", cwd=str(root)))
    monkeypatch.setenv("ALLOWED_ROOTS", str(tmp_path / "elsewhere"))
    assert totals(log)["verified"] == 0
    monkeypatch.delenv("ALLOWED_ROOTS")
    assert totals(log)["verified"] == 2


def test_a_copied_or_resumed_sessions_calls_count_once(root, tmp_path):
    more = pi_call("c3", "grep", {"pattern": "tot"}, "cart.py:3: total = 0", 5)
    write(tmp_path / "logs/first.jsonl", wasteful_log("a1"))
    write(tmp_path / "logs/copy.jsonl", wasteful_log("a1"))
    resumed = write(tmp_path / "logs/resumed.jsonl", [*wasteful_log("a2"), *more])
    found, alone = totals(tmp_path / "logs", "--root", root), totals(resumed, "--root", root)
    assert (found["sessions"], found["copied_calls"], found["searches_and_reads"]) == (2, 4, 3)
    for field in ("findings", "tokens", "verified"):
        assert found[field] == alone[field]


@pytest.mark.parametrize("second", [0, 0.25])
@pytest.mark.parametrize("dropped", [1, 3], ids=["its prompt", "its prompt and a call"])
@pytest.mark.parametrize("began", [0, 60], ids=["the same header", "a new header"])
def test_a_copy_that_lacks_the_start_of_its_source_counts_once(tmp_path, second, dropped, began):
    header, *records = wasteful_log("a1", second)
    records[3:] = pi_call("c2", "grep", {"pattern": "total"}, "cart.py:3: total = 0", second + 1)
    more = [pi_entry("user", "Go on.", 60), *pi_call("c3", "grep", {"pattern": "x"}, "a:1: x", 61)]
    write(tmp_path / "logs/source.jsonl", [header, *records])
    alone = totals(tmp_path / "logs")
    copy = [pi_header("a0", second=second + began), *records[dropped:], *more]
    write(tmp_path / "logs/fork.jsonl", copy)
    found = totals(tmp_path / "logs")
    assert (found["searches_and_reads"], found["findings"]) == (3, alone["findings"])
    assert found["requests"] == alone["requests"] + 1


def test_a_fork_into_another_folder_counts_once(tmp_path):
    write(tmp_path / "logs/a.jsonl", wasteful_log("a1", 0.25))
    write(tmp_path / "logs/b.jsonl", wasteful_log("a2", 0.25, cwd=f"{CWD}-fork"))
    assert totals(tmp_path / "logs")["searches_and_reads"] == 2


def test_parallel_runs_of_two_tasks_are_not_taken_for_copies(tmp_path):
    for task in ("a", "b"):
        header, _, *calls = wasteful_log(task, 0.25)
        write(tmp_path / f"logs/{task}.jsonl", [header, pi_entry("user", f"Fix {task}."), *calls])
    assert totals(tmp_path / "logs")["searches_and_reads"] == 4


def test_an_audits_page_answers_the_target_and_the_patch(logs, root, tmp_path):
    diff = "--- a/cart.py\n+++ b/cart.py\n@@ -3 +3 @@\n-total = 0\n+total = 1\n"
    asked = ("--target", "cart.py:3", "--patch", write(tmp_path / "fix.diff", diff))
    words = (logs / "a.jsonl", "--root", root, *asked)
    answers = run(*words, command=audit.command).stdout.split("\n\n")[1:4]
    page = html.unescape(run(*words, "--html", "-", command=audit.command).stdout)
    assert "cart.py:3" in answers[0] and "cart.py: 1 of 1 line" in answers[2]
    assert all(line.strip() in page for answer in answers for line in answer.splitlines())


def test_two_runs_of_one_task_are_not_taken_for_copies(tmp_path):
    write(tmp_path / "logs/a.jsonl", wasteful_log("a1"))
    write(tmp_path / "logs/b.jsonl", wasteful_log("a2", second=60))
    assert totals(tmp_path / "logs")["searches_and_reads"] == 4


def test_what_if_gives_a_row_for_each_profile_and_follows_its_file(logs, root, tmp_path):
    profile = write(tmp_path / "lean.toml", 'extends = "pi"\n[grep]\nexcluded = ["cart.py"]\n')
    words = (logs / "a.jsonl", "--root", root, "--what-if", profile)
    assert totals(*words)["what_if"]["calls_changed"] == 1
    text = run(*words, "--what-if", "pi").stdout
    assert all(words in text for words in ("lean.toml", "needed lines lost", "held fixed"))
    write(profile, 'extends = "pi"\n')
    assert totals(*words)["what_if"]["calls_changed"] == 0
    with pytest.raises(GrepglassError, match="give --root"):
        run(logs, "--what-if", "pi")


def test_the_apps_list_does_not_take_a_reports_digest_for_its_own(logs, root):
    first = totals(logs, "--root", root)
    (summary,), digester = resolve_sessions(str(logs / "a.jsonl")), SessionDigester(str(root))
    assert digester.cached(summary) is digester.cached(summary, stale=True) is None
    digest = digester.digest(summary)
    assert digest.summary.startswith("It read no file")
    assert SessionDigester(str(root), for_list=False).cached(summary) == digest
    assert totals(logs, "--root", root) == first


def test_a_damaged_or_deleted_cache_changes_nothing(logs, root):
    first = totals(logs, "--root", root)
    entries = list(cache_folder().rglob("*.json"))
    assert len(entries) == 2
    entries[0].write_text('{"digest": 1')
    assert totals(logs, "--root", root) == first
    shutil.rmtree(cache_folder())
    assert totals(logs, "--root", root) == first


@pytest.mark.parametrize("form", [[], ["--json"], ["--markdown"], ["--html", "-"]])
def test_every_form_and_the_cache_are_masked(logs, form):
    assert "hunter22" not in run(logs, *form).stdout
    run(logs, *form, "--reveal")
    cached = "".join(entry.read_text() for entry in cache_folder().rglob("*.json"))
    assert "--password [masked]" in cached
    assert "hunter22" not in cached


def test_markdown_keeps_a_prompt_as_text(logs):
    assert r"Fix \| the \<b\>total\</b\>" in run(logs, "--markdown").stdout


def test_a_page_replaces_only_an_earlier_page_and_stays_out_of_the_tree(logs, root, tmp_path):
    for _ in range(2):
        run(logs, "--root", root, "--html", tmp_path / "page.html")
    assert "Search report" in (tmp_path / "page.html").read_text()
    for file, reason in ((logs / "a.jsonl", "already exists"), (root / "p.html", "searched tree")):
        with pytest.raises(GrepglassError, match=reason):
            run(logs, "--root", root, "--html", file)
