import pytest

from grepglass.search.semantic.terms import plain_words, terms_of


@pytest.mark.parametrize("name", ["parseHeaders", "parse_header", "PARSE_HEADERS", "ParseHeader"])
def test_every_spelling_of_a_name_gives_the_same_terms(name):
    assert terms_of(name) == ["pars", "header", "parsheader"]


def test_acronyms_and_digits_are_words_of_their_own():
    assert plain_words("HTTPServer getURLs utf8") == ["http", "server", "get", "urls", "utf", "8"]


@pytest.mark.parametrize(
    ("one", "other"),
    [("café", "cafe\u0301"), ("Café", "cafe"), ("ПАРОЛЬ", "пароль"), ("“quoted”", "quoted")],
)
def test_case_accents_and_unicode_forms_do_not_matter(one, other):
    assert terms_of(one) == terms_of(other) != []


def test_a_word_is_found_inside_text_that_has_no_spaces():
    assert set(terms_of("数据库")) < set(terms_of("连接数据库失败"))


def test_a_long_run_of_data_has_no_terms():
    assert terms_of("aB3" * 100) == []
