import pytest

from grepglass.search.scope.spelling import as_on_disk


@pytest.mark.parametrize("known", ["/", "{top}", "{top}/Src", "{top}/S", "/elsewhere"])
def test_a_known_folder_does_not_change_the_spelling(tmp_path, known):
    (tmp_path / "Src").mkdir()
    (tmp_path / "Src/Main.py").touch()
    known = known.format(top=tmp_path)
    assert as_on_disk(f"{tmp_path}/Src/MAIN.py", known) == f"{tmp_path}/Src/Main.py"
    assert as_on_disk(f"{tmp_path}/SRC/gone.py", known) == f"{tmp_path}/Src/gone.py"
