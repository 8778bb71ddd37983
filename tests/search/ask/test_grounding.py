from hypothesis import given, settings, strategies as st

from grepglass.search.ask.answer import Citation
from grepglass.search.ask.grounding import ClaimedCitation, UncheckedAnswer, check_citations
from grepglass.search.scope.extract import DocumentText

FILES = {
    "a/lease.pdf": DocumentText("Lease\nRent is due\r\n  monthly (net).\n", page_starts=(1, 2)),
    "b/note.txt": DocumentText("Call the landlord.\n"),
}


def checked(*claims, prose="", opened=tuple(FILES)):
    return check_citations(
        UncheckedAnswer(prose, [ClaimedCitation(*claim) for claim in claims]),
        opened,
        FILES.__getitem__,
    )


def test_an_unwrapped_quote_is_cut_from_the_file_with_its_line_and_page():
    result = checked((".\\a\\lease.pdf", "due monthly (net)."))
    assert result.citations == (Citation("a/lease.pdf", "due\r\n  monthly (net).", 2, 2),)


def test_a_false_excerpt_goes_and_the_path_stays():
    for lie in ("Rent is free", "Lease ... monthly", "Call the landlord.", "rent is due"):
        result = checked(("a/lease.pdf", lie))
        assert (result.citations, result.misquoted) == ((Citation("a/lease.pdf"),), 1)


def test_repeats_fold_into_the_quote_that_held():
    result = checked(*(("b/note.txt", quote) for quote in ("", "Call", "lie", "Call")))
    assert result.citations == (Citation("b/note.txt", "Call", 1),)


def test_a_file_that_was_not_opened_is_not_cited_even_truthfully():
    result = checked(("b/note.txt", "Call"), opened=["a/lease.pdf"])
    assert (result.citations, result.unopened) == ((Citation("a/lease.pdf"),), 1)
    assert result.supplied


def test_with_no_claims_the_opened_files_that_the_answer_names_are_cited():
    assert checked(prose="See note.txt.").citations == (Citation("b/note.txt"),)
    assert checked(prose="See footnote.txt.").citations == (Citation("a/lease.pdf"),)


@st.composite
def lying_model(draw):
    """Files, those of them that were opened, and claims that are at best nearly true."""
    paths = st.text("ab/.", min_size=1, max_size=4)
    files = draw(st.dictionaries(paths, st.text("xy .*(\n\r\t\u00a0é"), min_size=1, max_size=4))
    opened = draw(st.lists(st.sampled_from(sorted(files)), unique=True))
    texts = st.sampled_from(sorted(files.values()))
    pieces = st.builds(lambda text, a, b: text[a:][:b], texts, st.integers(0, 9), st.integers(0, 9))
    quotes = pieces | st.builds(str.__add__, pieces, pieces) | pieces.map(str.upper) | st.text()
    claims = draw(
        st.lists(st.builds(ClaimedCitation, st.sampled_from(sorted(files)) | paths, quotes))
    )
    return files, opened, claims


@settings(max_examples=200)
@given(lying_model(), st.text())
def test_no_lie_gets_through(scene, prose):
    files, opened, claims = scene
    citations = check_citations(
        UncheckedAnswer(prose, claims), opened, lambda path: DocumentText(files[path])
    ).citations
    assert bool(citations) == bool(opened)
    for citation in citations:
        assert citation.path in opened
        if citation.excerpt is not None:
            lines = files[citation.path].split("\n")[citation.line - 1 :]
            assert 0 <= "\n".join(lines).find(citation.excerpt) < len(lines[0])
    for claim in claims:
        if claim.path in opened and claim.excerpt.strip() and claim.excerpt in files[claim.path]:
            kept = [c.excerpt.split() for c in citations if c.path == claim.path and c.excerpt]
            assert claim.excerpt.split() in kept
