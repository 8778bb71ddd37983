import asyncio

import pytest

from grepglass.search.ask.provider import Endpoint
from grepglass.search.settings import settings_file

from support.app import app_test, running
from support.bundles import contracts_zip
from support.model_server import HANG, Http, answers, calls, model_server, reads, says

QUESTION = "which contracts mention assignment?"
LEASE, SUPPLY, NDA = "legal/lease.pdf", "legal/supply.docx", "legal/nda.txt"
SCRIPT = (
    calls(("grep", {"pattern": "e", "glob": "*.txt", "limit": 1})),
    reads(LEASE, SUPPLY, "legal/scan.pdf"),
    answers(
        "Two do. The lease forbids it without consent; the supply agreement allows it.",
        (LEASE, "No assignment of this lease without consent."),
        (SUPPLY, "assignment to an affiliate"),
        (NDA, "never opened"),
    ),
)


@pytest.fixture
def bundle(home):
    return contracts_zip(home)


def write_settings(text):
    settings_file().parent.mkdir(parents=True, exist_ok=True)
    settings_file().write_text(text)


async def ask(user):
    await user.type(QUESTION)
    await user.press("enter")


@pytest.mark.parametrize("size", [(120, 36), (80, 24)], ids=["wide", "narrow"])
def test_an_answer_under_its_turns(root_matches, monkeypatch, bundle, size):
    async def script(user):
        await ask(user)
        for words in (
            "Model-written (tiny on local)",
            "Dropped 1 citation",
            "2 citations, 2 files inspected",
            f"{LEASE}:2 (page 2)",
        ):
            assert words in user.screen()

    monkeypatch.setattr(Endpoint, "host", "localhost:8080")
    with model_server(*SCRIPT) as server:
        server.set_up_as_provider()
        assert root_matches(bundle, script, size, "ask")


@app_test
async def test_enter_on_a_citation_opens_the_viewer_on_its_excerpt(bundle):
    with model_server(*SCRIPT) as server:
        server.set_up_as_provider()
        async with running(bundle, tab="ask") as user:
            assert f"Asks tiny on local, at 127.0.0.1:{server.server_port}." in user.screen()
            await ask(user)
            await user.press("ctrl+n", "enter")
            assert user.viewer.view.has_focus
            row = user.viewer.location.row
            assert (row.path, row.line, row.text) == (SUPPLY, 2, "assignment to an affiliate")
            await user.press("escape", "ctrl+n")
            assert user.viewer.location.row.path == LEASE


@app_test
async def test_after_an_answer_typing_starts_the_next_question(bundle):
    with model_server(says("The first answer."), says("The second answer.")) as server:
        server.set_up_as_provider()
        async with running(bundle, tab="ask") as user:
            await ask(user)
            await user.press("down", *"jkl")
            assert user.pane.form.main.text == "jkl"
            assert "The first answer." in user.screen()
            await user.press("enter")
            assert "The second answer." in user.screen()


@app_test
async def test_enter_on_a_search_opens_the_reply_that_the_model_got(bundle):
    with model_server(*SCRIPT) as server:
        server.set_up_as_provider()
        async with running(bundle, tab="ask", profile="opencode") as user:
            await ask(user)
            assert "CAPPED 1 of at least 3  hidden at least 2" in user.screen()
            await user.press("pageup", "pageup", "down", "enter")
            assert user.workspace.tab.name == "grep"
            assert user.pane.reply.text == server.requests[1]["messages"][-1]["content"]


@app_test
async def test_turns_show_live_and_escape_cancels_keeping_what_was_read(bundle):
    with model_server(reads(NDA), HANG) as server:
        server.set_up_as_provider()
        async with running(bundle, tab="ask") as user:
            await user.type(QUESTION)
            user.app.simulate_key("enter")
            await asyncio.to_thread(server.hanging.wait, 60)
            await user.pilot.pause()
            assert "Investigating…" in user.screen()
            assert f"1 read_file {NDA}" in user.screen()
            await user.press("escape")
            assert "The investigation was cancelled." in user.screen()
            assert "1 citation, 1 file inspected" in user.screen()
            assert "Investigating…" not in user.screen()


@app_test
async def test_a_models_text_stays_text_and_a_failure_is_shown(bundle):
    with model_server(says("[/bold] \x1b[2J list[int]"), Http(401)) as server:
        server.set_up_as_provider()
        async with running(bundle, tab="ask") as user:
            await ask(user)
            assert "[/bold] ␛[2J list[int]" in user.screen()
            await user.press("f5")
            assert "(HTTP 401)" in user.screen()
            assert "list[int]" not in user.screen()


@app_test
async def test_choosing_no_model_sends_nothing_and_cites_passages(bundle):
    with model_server(says("unwanted")) as server:
        server.set_up_as_provider()
        async with running(bundle, tab="ask") as user:
            await user.type(QUESTION)
            await user.press("tab")
            await user.click("‹local›")
            assert "No model: nothing leaves this machine." in user.screen()
            await user.press("f5")
            assert "No model wrote an answer" in user.screen()
            assert user.viewer.location.row.path in (LEASE, SUPPLY)
    assert server.requests == []


@app_test
async def test_an_unanswerable_question_is_said_to_have_only_weak_matches(bundle):
    async with running(bundle, tab="ask") as user:
        await user.type("which telescope photographed the moons of Jupiter without consent?")
        await user.press("enter")
        assert "Even the best match is weak" in user.words()


@app_test
async def test_a_remote_provider_is_named_before_anything_is_sent(bundle):
    write_settings('[providers.far]\nbase_url = "https://models.example/v1"\nmodel = "big"\n')
    async with running(bundle, size=(80, 24), tab="ask") as user:
        assert "Sends the question and file text to big on far, at models.example." in user.screen()


@app_test
async def test_bad_input_and_bad_settings_are_named_and_nothing_runs(bundle):
    async with running(bundle, tab="ask") as user:
        await user.press("enter", "down", "ctrl+n")
        await user.type(QUESTION)
        await user.fill("files", "900")
        await user.press("enter")
        await user.fill("files", "9")
        write_settings("not toml")
        await user.press("escape", "enter")
        for problem in ("question is required", "from 1 to 200, not 900", "not valid TOML"):
            assert problem in user.notifications()
        assert user.pane.transcript.steps == []
