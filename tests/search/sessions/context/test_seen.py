"""Each route by which a line reaches a model, and each way in which it leaves."""

import json
from itertools import groupby

import pytest
from hypothesis import given, strategies as st

from grepglass.search.logs.edits import ApplyPatch, ReplaceText
from grepglass.search.logs.session import Attachment, AttachmentKind, Clearing, Compaction, Gap
from grepglass.search.model import Row
from grepglass.search.sessions.auditor import open_audit
from grepglass.search.sessions.context.alignment import LineAligner

from support.logs import CWD
from support.repositories import DAY, Repo, WorkingAgent

pytestmark = pytest.mark.ripgrep

TAX = """\
from shop.regions import region_of

def lookup_tax(order):
    rate = RATES[region_of(order)]
    return order.total * rate

def is_exempt(order):
    return order.kind in EXEMPT_KINDS
"""
CART = """\
from shop.regions import region_of

def shipping(order):
    return PRICES[region_of(order)]
"""
TWICE = "def first():\n    issue_refund(order)\n\ndef second():\n    issue_refund(order)\n"
LETTERS = {"in-context": "C", "forgotten": "F", "subagent": "S", "unknown": "?", "never": "."}


@pytest.fixture
def repo(tmp_path):
    repo = Repo(tmp_path / "shop")
    files = {
        "src/tax.py": TAX,
        "src/cart.py": CART,
        "src/twice.py": TWICE,
        "CLAUDE.md": "Be kind.\n",
    }
    repo.commit(files, -DAY)
    return repo


@pytest.fixture
def agent(repo):
    return WorkingAgent(repo.clone("work"), "claude-code")


@pytest.fixture
def strip(agent, repo):
    """Draws a file with a letter a line. `W` is a line that the agent wrote and still has."""

    def draw(path="src/tax.py", before=None):
        with open_audit(agent.session, root=repo.root) as audit:
            lines = audit.seen.of(path, before).lines
        return "".join("W" if line.is_own else LETTERS[line.seen] for line in lines)

    return draw


def reads(agent, path, first=1, count=100, **facts):
    return agent.calls(
        "Read", {"file_path": f"{agent.root}/{path}", "offset": first, "limit": count}, **facts
    )


class TestRoutes:
    def test_a_reply_counts_from_the_next_call_on(self, agent, strip):
        reads(agent, "src/tax.py", 3, 2).greps("is_exempt")
        assert [strip(before=n) for n in (1, 2, None)] == ["........", "..CC....", "..CC..C."]

    @pytest.mark.parametrize(
        "command",
        [
            "cat src/t*x.py",
            "git show HEAD:src/tax.py",
            "git blame src/tax.py",
            "nl -ba src/tax.py && python3 -c pass",
            "for f in src/tax.py; do tee < $f; done",
            "git grep -n -e '' HEAD -- src/tax.py; python3 -c pass",
            "git log -p --color=always -- src/tax.py",
            "cat src/{tax,none}.py",
            "for name in tax; do tee < src/$name.py; done",
            "diff src/tax.py /dev/null; true",
            "diff -u src/tax.py /dev/null; true",
            "sed 's/^/  | /' src/tax.py",
            "rg --vimgrep '^.' src/tax.py",
        ],
    )
    def test_any_program_that_prints_the_file(self, agent, strip, command):
        agent.does(command)
        assert strip()[2:5] + strip()[6:] == "CCCCC"
        assert strip("src/cart.py") == "...."

    @pytest.mark.parametrize("path", ["Makefile", "my docs/read me.md", "税.py", "a/(b)/c.tsx"])
    @pytest.mark.parametrize(
        "command", ["git grep -n order HEAD | tee", "git show", "git show 'HEAD:{}' | tee"]
    )
    def test_a_file_of_any_name(self, repo, path, command):
        repo.commit({path: "def weigh(order):\n    return order.grams\n"}, -DAY + 1)
        agent = WorkingAgent(repo.clone("other"), "claude-code").does(command.format(path))
        with open_audit(agent.session, root=repo.root) as audit:
            assert [line.seen for line in audit.seen.of(path).lines] == ["in-context"] * 2

    def test_a_file_of_single_words(self, agent, strip, repo):
        repo.commit({"needs.txt": "requests\nsqlalchemy\n"}, -DAY + 1)
        agent.runs("python3 show.py needs.txt", "requests\nsqlalchemy")
        assert strip("needs.txt") == "CC"

    def test_a_file_that_was_read_through_a_link(self, repo):
        (repo.root / "levy.py").symlink_to("src/tax.py")
        repo.commit({}, -DAY + 1)
        agent = reads(WorkingAgent(repo.clone("other"), "claude-code"), "levy.py", 3, 2)
        with open_audit(agent.session, root=repo.root) as audit:
            assert audit.seen.of("src/tax.py").ranges == [(3, 4)]

    @pytest.mark.parametrize(
        ("reply", "args"),
        [
            ("Command running in background with ID: b7", {"task_id": "b7"}),
            ("Process running with session ID 4021", {"session_id": 4021, "chars": ""}),
        ],
    )
    def test_a_background_tasks_output(self, agent, strip, reply, args):
        agent.runs("python3 show.py src/tax.py", reply).calls("TaskOutput", args, TAX)
        assert (strip(before=2), strip()) == ("........", "CCCCCCCC")

    def test_the_first_line_after_a_harnesss_label(self, agent, strip):
        agent.runs("python3 show.py src/tax.py", f"Output: {TAX}Process Group PGID: 7")
        assert strip() == "CCCCCCCC"

    def test_json_inside_json(self, agent, strip):
        reply = json.dumps({"result": json.dumps([{"path": "src/tax.py", "body": TAX}])})
        agent.calls("mcp__index__symbol", {"name": "tax"}, reply)
        assert strip() == "CCCCCCCC"

    def test_a_numbered_line_that_starts_with_a_dash(self, agent, strip, repo):
        repo.commit({"notes.md": "- Keep the totals.\n- Round last.\n"}, -DAY + 1)
        agent.runs("make && nl notes.md", "   1\t- Keep the totals.\n   2\t- Round last.\n")
        assert strip("notes.md") == "CC"

    def test_a_traceback(self, agent, strip):
        output = f'  File "{CWD}/src/tax.py", line 4\n    rate = RATES[region_of(order)]\nKeyError'
        agent.runs("pytest", output)
        assert strip() == "...C...."

    def test_a_compilers_message_shows_no_line(self, agent, strip):
        agent.runs("mypy", "src/tax.py:4: error: Name 'RATES' is not defined")
        assert strip() == "........"

    def test_another_tools_json(self, agent, strip):
        reply = json.dumps(
            {
                "src/tax.py": [
                    "  >   3:def lookup_tax(order):\n      4:    rate = RATES[region_of(order)]"
                ]
            }
        )
        agent.calls("mcp__index__search", {"query": "tax"}, reply)
        assert strip() == "..CC...."

    @pytest.mark.parametrize(
        ("kind", "source"),
        [(AttachmentKind.FILE, f"{CWD}/src/tax.py"), (AttachmentKind.COMMAND, "cat src/tax.py")],
    )
    def test_an_attachment(self, agent, strip, kind, source):
        agent.events.append(Attachment(kind, TAX, source))
        assert strip() == "CCCCCCCC"

    def test_a_spill_file_counts_only_where_it_was_read(self, agent, strip):
        spill = "/home/dev/.claude/tool-results/a1.txt"
        agent.runs("python3 show.py src/tax.py", f"Output too large. Full output saved to: {spill}")
        agent.calls("Read", {"file_path": spill}, "7\t7:def is_exempt(order):")
        assert (strip(before=2), strip()) == ("........", "......C.")

    @pytest.mark.parametrize("path", ["/home/dev/.claude/tool-results/a1.txt", f"{CWD}/last.diff"])
    def test_a_saved_diff_that_was_read(self, agent, strip, path):
        diff = ["--- a/src/tax.py", "+++ b/src/tax.py", "@@ -3 +3 @@", " def lookup_tax(order):"]
        reply = "\n".join(f"{number}\t{line}" for number, line in enumerate(diff, 1))
        agent.calls("Read", {"file_path": path}, reply)
        assert strip() == "..C....."

    def test_a_stub_is_not_the_files_text(self, agent, strip):
        reads(agent, "src/tax.py")
        agent.events.append(Compaction())
        reads(agent, "src/tax.py", text="File unchanged since last read. Refer to the earlier one.")
        assert strip() == "FFFFFFFF"

    def test_a_file_that_the_agent_moved(self, agent, strip):
        reads(agent, "src/tax.py", 3, 2).does("git mv src/tax.py src/duty.py")
        assert strip("src/duty.py") == "..CC...."

    def test_a_file_that_was_moved_twice_and_over_another(self, agent, strip):
        agent.does("awk 'NR == 3 || NR == 4' src/tax.py; python3 -c pass")
        agent.does("mv src/tax.py spare").does("mv spare src/twice.py")
        assert strip("src/twice.py") == "..CC...."

    def test_a_file_that_was_moved_after_the_session(self, agent, repo):
        reads(agent, "src/tax.py", 3, 2)
        repo.commit({"src/tax.py": None, "billing/duty.py": "import os\n" + TAX}, DAY)
        with open_audit(agent.session, root=repo.root) as audit:
            assert [audit.target(f"billing/duty.py:{n}").seen for n in (4, 6)] == [True, False]


class TestTheRightPlace:
    def test_a_line_that_two_files_share_goes_to_the_one_that_was_printed(self, agent, strip):
        agent.does("git ls-files -s; cat src/tax.py; python3 -c pass")
        assert (strip(), strip("src/cart.py")) == ("CCCCCCCC", "....")

    def test_a_diff_ends_with_its_last_hunk(self, agent, strip):
        agent.edits("src/cart.py", "PRICES", "FEES").does("git diff -U0; nl -ba src/tax.py")
        assert (strip(), strip("src/cart.py")) == ("CCCCCCCC", "..CW")

    def test_an_edited_line_does_not_pass_its_state_to_its_twin(self, agent, strip):
        agent.runs("rg -n -m1 issue_refund src/twice.py")
        agent.edits("src/twice.py", "first():\n    issue_refund", "first():\n    pass\n    refund")
        assert strip("src/twice.py") == ".WW..."

    def test_one_of_two_equal_lines_is_unknown(self, agent, strip, repo):
        line = "total = compute_everything(order)\n"
        repo.commit({"a.py": f"{line}pass\n{line}"}, -DAY + 1)
        agent.runs("python3 a.py", f"Error in a.py\n{line}")
        assert strip("a.py") == "?.?"

    def test_a_lone_line_that_two_named_files_have_is_unknown_in_both(self, agent, strip):
        agent.runs("make src/tax.py src/cart.py", "from shop.regions import region_of")
        assert (strip(), strip("src/cart.py")) == ("?.......", "?...")

    def test_another_folders_file_of_the_same_name_is_another_file(self, agent, strip, repo):
        repo.commit({"README.md": "# Install\nRun it.\n"}, -DAY + 1)
        agent.runs("python3 show.py /opt/tool/README.md", "# Install\nBuild it.")
        assert strip("README.md") == ".."

    def test_a_diff_is_of_one_file(self, agent, strip, repo):
        repo.commit({"tax.py": TAX}, -DAY + 1)
        agent.runs("git diff", "--- a/tax.py\n+++ b/tax.py\n@@ -3 +3 @@\n+def lookup_tax(order):")
        assert (strip("tax.py"), strip("src/tax.py")) == ("..C.....", "........")

    def test_text_that_names_no_file_is_unknown(self, agent, strip):
        agent.runs("make", "return order.kind in EXEMPT_KINDS")
        assert strip() == ".......?"


class TestWriting:
    def test_a_part_of_a_line_that_it_replaced(self, agent, strip):
        agent.edits("src/tax.py", "is_exempt", "is_free")
        assert strip() == "......W."

    def test_sed_and_a_here_document(self, agent, strip):
        agent.does("sed -i 's/order.total/order.sum/' src/tax.py")
        agent.does("cat > new.py <<'E'\ndef f():\n    pass\nE")
        assert (strip(), strip("new.py")) == ("....W...", "WW")

    def test_a_patch_that_moves_a_file_writes_only_its_new_lines(self, agent, strip):
        header = "*** Begin Patch\n*** Update File: src/tax.py\n*** Move to: src/duty.py\n@@\n"
        hunk = (
            "-def is_exempt(order):\n+def is_free(order):\n     return order.kind in EXEMPT_KINDS"
        )
        agent.logs(ApplyPatch(f"{header}{hunk}\n*** End Patch"))
        assert strip("src/duty.py") == "......WC"

    def test_restoring_a_file_writes_none_of_it(self, agent, strip):
        agent.writes("src/tax.py", "order = region_of(shop, regions)  # from an import\n")
        agent.does("git checkout src/tax.py")
        assert strip() == "........"

    def test_a_copy_is_not_written(self, agent, strip):
        agent.does("cp src/tax.py src/copy.py")
        assert strip("src/copy.py") == "........"

    def test_with_no_tree_the_edits_own_text_tells(self, agent):
        agent.logs(
            ReplaceText("a.py", "first = old_value()", "first = old_value()\nadded = 2 * first")
        )
        with open_audit(agent.session, replay=False) as audit:
            file = audit.seen.of("a.py", lines=["first = old_value()", "added = 2 * first", "pass"])
        assert [(line.seen, line.written) for line in file.lines] == [
            ("in-context", False),
            ("in-context", True),
            ("never", False),
        ]


class TestLeaving:
    def test_a_compaction_keeps_only_its_segment_and_its_summary(self, agent, strip):
        reads(reads(agent, "src/tax.py", 1, 5), "src/tax.py", 7, 1)
        summary = "In src/tax.py it found `return order.total * rate`."
        agent.events += [
            Compaction((agent.events[1],)),
            Attachment(AttachmentKind.SUMMARY, summary),
        ]
        reads(agent, "src/tax.py", 1, 1)
        assert [strip(before=2), strip(before=3), strip()] == ["CCCCC...", "FFFFC.C.", "CFFFC.C."]

    def test_cleared_replies_leave_the_agents_own_edits(self, agent, strip):
        reads(agent, "src/tax.py", 1, 5).edits("src/tax.py", "is_exempt", "is_free")
        agent.events.append(Clearing(tuple(agent.events), replies_only=True))
        assert strip() == "FFFFF.W."

    def test_returning_to_a_branch_brings_its_lines_back(self, agent, strip):
        first = tuple(reads(agent, "src/tax.py", 1, 2).events)
        agent.events.append(Clearing(first))
        reads(agent, "src/tax.py", 4, 1).calls("Task", {}, "Done.")
        agent.events.append(Clearing(tuple(agent.events[-2:]), restored=first))
        assert [strip(before=3), strip()] == ["FF.C....", "CC.F...."]

    def test_what_a_subagent_saw_its_parent_did_not(self, agent, strip):
        reads(reads(agent, "src/tax.py", 1, 5, subagent="Explore"), "src/tax.py", 1, 1)
        agent.events.append(Compaction(subagent="Explore"))
        assert strip() == "CSSSS..."


class TestUnknown:
    def test_after_a_missing_log_nothing_is_never_seen(self, agent, strip, repo):
        reads(agent, "src/tax.py", 1, 1).calls("Task", {}, "Done.")
        agent.events.append(Gap("A subagent's log is missing.", subagent="Explore"))
        assert (strip(before=2), strip()) == ("C.......", "C???????")
        with open_audit(agent.session, root=repo.root) as audit:
            answer = audit.target("src/cart.py:3")
            assert audit.seen.of_row(Row("src/cart.py", 3, "def shipping")).seen == "unknown"
        assert answer.sentence.endswith("is unknown. A subagent's log is missing.")
        assert [call.number for call in answer.unknown] == [2]

    def test_instructions_are_sent_without_being_logged(self, strip, repo):
        files = ["src/AGENTS.md", ".claude/rules/tests.md", "docs/style.md", "docs/other.md"]
        repo.commit({"CLAUDE.md": "See @docs/style.md.\n"} | dict.fromkeys(files, "A\n"), -DAY + 1)
        assert [strip(path) for path in ("CLAUDE.md", *files)] == ["?", "?", "?", "?", "."]

    @pytest.mark.parametrize(
        "command",
        [
            "cat -e src/tax.py",
            "git log -p --word-diff -- src/tax.py",
            "python3 -c \"print(open('src/tax.py').readlines())\"",
            "git ls-files | grep tax | xargs cat",
        ],
    )
    def test_lines_in_a_layout_that_we_cannot_read(self, agent, strip, command):
        agent.does(command)
        assert "." not in strip()[2:5] + strip()[6:]
        assert strip("src/twice.py") == "....."

    def test_a_short_line_that_a_search_printed_without_its_file(self, agent, strip):
        agent.does("grep -rh 'def shipping' src")
        assert strip("src/cart.py") == "..?."

    def test_a_notebook_that_was_read_as_cells(self, agent, strip, repo):
        repo.commit({"a.ipynb": json.dumps({"cells": [{"source": ["x = 1"]}]}, indent=1)}, -DAY + 1)
        agent.calls("Read", {"file_path": f"{CWD}/a.ipynb"}, '<cell id="0">x = 1</cell id="0">')
        assert set(strip("a.ipynb")) == {"?"}


def test_a_match_is_hidden_until_some_route_shows_it(agent, repo):
    agent.runs("rg -n --sort path region_of src | head -2")
    reads(agent, "src/tax.py", 1, 1)
    with open_audit(agent.session, root=repo.root) as audit:
        hidden = [list(audit.seen.of("src/tax.py", before).hidden) for before in (1, 2, None)]
        assert hidden == [[], [1, 4], [4]]
        assert audit.seen.paths(2) == ["src/cart.py"]


LINES = st.lists(st.sampled_from(["", "}", "return nil", "return value", "call(one)"]), max_size=30)


@given(LINES, LINES)
def test_two_versions_are_paired_one_to_one_and_only_by_equal_lines(old, new):
    runs = LineAligner(old).shared_with(LineAligner(new))
    pairs = [(run.quoted + step, run.start + step) for run in runs for step in range(run.size)]
    assert all(old[one] == new[other] for one, other in pairs)
    for side in zip(*pairs, strict=True):
        assert all(len(list(same)) == 1 for _, same in groupby(sorted(side)))
