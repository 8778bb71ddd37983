import pytest

from grepglass.search.logs.folders import plain_folder, spelled_like


@pytest.mark.parametrize(
    ("folder", "spelled"),
    [
        (r"C:\Work\shop", r"c:\work\shop"),
        ("C:/work/shop/api", r"c:\work\shop\api"),
        ("/c/work/shop/api", r"c:\work\shop\api"),
        ("/c/work/shopping", r"C:\work\shopping"),
    ],
)
def test_a_windows_folder_is_spelled_as_the_session_spells_it(folder, spelled):
    assert spelled_like(folder, r"c:\work\shop") == spelled


def test_a_folder_on_linux_is_never_taken_for_a_drive():
    assert spelled_like("/c/work", "/c") == "/c/work"


@pytest.mark.parametrize(
    ("logged", "plain"),
    [("file:///C:/my%20shop", "C:/my shop"), (r"\\?\C:\shop", r"C:\shop"), ("file:///srv", "/srv")],
)
def test_a_url_or_a_long_path_name_becomes_a_path(logged, plain):
    assert plain_folder(logged) == plain
