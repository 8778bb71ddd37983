"""The map's counts, the entries that it lists, and how it draws them."""

import pytest

from grepglass.search.cancel import CancelToken
from grepglass.search.sessions import ROOT, FileMap, Seen, layered_requests, open_audit
from grepglass.tui.marks import Mark
from grepglass.tui.panes.sessions.charts import file_strip, stacked
from grepglass.tui.panes.sessions.outline import wrapped_words
from grepglass.tui.panes.sessions.paths import short_path
from grepglass.tui.panes.sessions.views.file_tree import FileTree, Rest

from support.session_pane import commit_all, healthy

VENDORED = [f"vendor/{n % 500}/file_{n}.c" for n in range(100_000)]


@pytest.fixture
def audit(home, log):
    with open_audit(log.write(home)) as audit:
        yield audit


def map_of(audit, more=()):
    return FileMap([*audit.tree.paths(None), *more], audit.seen, audit.files)


def test_a_folders_totals_agree_with_the_state_of_each_file_at_every_call(audit):
    files = map_of(audit)
    for before in (*range(1, 7), None, 2, 5, 4, 3, None, 1):
        for folder in (ROOT, "shop/", "docs/"):
            states = [audit.seen.of(path, before).state.seen for path in files.files_in(folder)]
            totals = files.at(before, CancelToken()).totals_of(folder)
            assert totals.by_state == {seen: states.count(seen) for seen in Seen}


def test_a_file_that_may_have_been_seen_is_not_known_on_the_map_too(home, root):
    (root / "AGENTS.md").write_text("Run the tests first.\n")
    for name in ("one", "two"):
        (root / f"docs/{name}.md").write_text("Refunds are paid within thirty days.\n")
    commit_all(root, -60)
    log = healthy(root).calls("Bash", "Refunds are paid within thirty days.", command="./quote")
    with open_audit(log.write(home)) as audit:
        files = map_of(audit)
        assert files.at(None, CancelToken()).totals_of("AGENTS.md").by_state[Seen.UNKNOWN] == 1
        states = [files.file("docs/one.md", before).states.state.seen for before in (2, None)]
        assert states == [Seen.NEVER, Seen.UNKNOWN]


def test_a_scratch_file_is_absent_before_it_is_made_and_after_it_is_removed(home, root):
    commit_all(root, -60)
    log = healthy(root).calls("Bash", "", command="cat > try.py <<'EOF'\nprint('try it')\nEOF")
    with open_audit(log.calls("Bash", "", command="rm try.py").write(home)) as audit:
        absent = [map_of(audit).file("try.py", before).is_absent for before in (1, 3, None)]
        assert absent == [True, False, True]


def test_a_file_that_only_an_ignore_rule_hid_is_counted_as_hidden(home, log):
    with open_audit(log.greps("def tax_rate").write(home)) as audit:
        files = map_of(audit)
        assert [files.at(n, CancelToken()).totals_of("build/").hidden for n in (7, None)] == [0, 1]


def test_only_a_file_that_we_know_came_later_is_absent_before_that(home, log, root):
    (root / "shop/new.py").write_text("fresh = 1\n")
    log.calls("Write", "File created.", file_path="shop/new.py", content="fresh = 1\n")
    log.calls("Read", "1\tsecret_setting = 1", file_path="local.cfg")
    with open_audit(log.write(home)) as audit:
        files = map_of(audit)
        assert [files.file(path, 1).is_absent for path in ("shop/new.py", "local.cfg")] == [
            True,
            False,
        ]
        assert [files.at(n, CancelToken()).totals_of("shop/").files for n in (1, None)] == [3, 4]


def test_a_huge_tree_is_folded_and_none_of_its_untouched_files_is_read(audit, monkeypatch):
    files, asked = map_of(audit, VENDORED), []
    states_of = audit.seen.of
    monkeypatch.setattr(
        audit.seen, "of", lambda path, *n: asked.append(path) or states_of(path, *n)
    )
    rows = {row.key: row for row in FileTree(files, {}, height=20).rows("shop/")}
    totals = files.at(None, CancelToken()).totals_of(ROOT)
    assert (len(rows), totals.shown, totals.files) == (20, 4, 100_008)
    rest = rows[Rest("vendor/")]
    in_rest = files.at(None, CancelToken()).totals_of(rest.entry, rest.without).files
    assert (rest.name, in_rest) == (
        f"{500 - len(rest.without)} more",
        200 * (500 - len(rest.without)),
    )
    assert asked
    assert not any(path.startswith("vendor/") for path in asked)


def test_a_fold_that_the_user_opens_or_closes_stays_so(audit):
    files = map_of(audit)
    keys = [row.key for row in FileTree(files, {"shop/": False, Rest(ROOT): True}, 0).rows("")]
    assert {"shop/", "jobs/", ".gitignore", "docs/refunds.md"} <= set(keys)
    assert not {"shop/cart.py", "jobs/nightly.py"} & set(keys)


def test_a_strip_shows_where_in_a_file_each_state_is(audit):
    assert file_strip(audit.seen.of("docs/refunds.md"), 4).plain == "▇▇··"
    assert file_strip(audit.seen.of("docs/refunds.md"), 3).plain == "▇▄·"
    assert file_strip(audit.seen.of("shop/routes.py"), 4).plain == "▒◆◆◆"
    assert file_strip(audit.seen.of("shop/cart.py"), 4).plain == "░░░░"


def test_one_file_among_thousands_still_gets_a_cell():
    assert stacked(((Mark.IN_CONTEXT, 1), (Mark.NEVER, 99_999)), 6).plain == "▇·····"


def test_a_requests_layers_add_up_to_its_logged_size(audit):
    layered = layered_requests(audit.windows, audit.context)
    assert [sum(each.layers.values()) for each in layered] == [
        request.tokens for request in audit.context.requests
    ]
    assert min(tokens for each in layered for tokens in each.layers.values()) == 0


@pytest.mark.parametrize(
    ("width", "short"),
    [
        (23, "src/shop/refund_rule.py"),
        (22, "…/shop/refund_rule.py"),
        (15, "refund_rule.py"),
        (9, "ref…le.py"),
    ],
)
def test_a_long_path_loses_whole_folders_before_its_name(width, short):
    assert short_path("src/shop/refund_rule.py", width) == short


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("one two\nthree", ["one two", "three"]),
        ("one two three four five", ["one two", "three …"]),
        ("退款函數已經改名", ["退款函數已", "經改名"]),
        ("", [""]),
    ],
)
def test_words_are_wrapped_by_the_cells_that_they_take(text, lines):
    assert wrapped_words(text, 10, 2) == lines
