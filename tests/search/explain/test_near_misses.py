from grepglass.search import Engine
from grepglass.search.explain.near_misses import find_near_misses

FILES = {".ignore": "out/\n", "a.py": "Token\nTOKEN\n", "b.md": "toKen\n", "out/c.py": "token\n"}


def engine_on(tree):
    return Engine(tree(FILES), backend="python")


def test_an_empty_result_says_what_was_near(tree):
    engine = engine_on(tree)
    near = find_near_misses(engine, engine.grep("token"))
    assert near.sentence == "0 matches; 3 if case is ignored; 1 in an ignored file"
    assert engine.call(near.misses[0].call).total == 3


def test_a_filter_and_a_path_are_relaxed_one_at_a_time(tree):
    engine = engine_on(tree)
    assert (
        find_near_misses(engine, engine.grep("Token", glob="*.c")).sentence
        == "0 matches; 1 without the glob"
    )
    assert (
        find_near_misses(engine, engine.find("A.PY")).sentence == "0 matches; 1 if case is ignored"
    )


def test_a_result_or_a_true_absence_has_none(tree):
    engine = engine_on(tree)
    assert not find_near_misses(engine, engine.grep("Token"))
    assert not find_near_misses(engine, engine.grep("absent"))
