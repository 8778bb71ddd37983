import os

import pytest

from grepglass.search.logs.files import LogFile
from grepglass.search.logs.spills import NAME, spill_under

from support.logs import write


@pytest.fixture
def read(tmp_path):
    write(tmp_path / "secret", "key")
    write(tmp_path / "log/one/out/a.txt", "all\r\nof it")
    (tmp_path / "log/one/out/link").symlink_to(tmp_path / "secret")
    (tmp_path / "log/two").mkdir()
    (tmp_path / "log/two/out").symlink_to(tmp_path)
    os.mkfifo(tmp_path / "log/one/out/pipe")
    return lambda path: spill_under(LogFile(tmp_path / "log"), path, f"{NAME}/out/{NAME}").read()


@pytest.mark.parametrize("path", ["/old/home/one/out/a.txt", "C:\\Users\\x\\one\\out\\a.txt"])
def test_a_spill_that_moved_with_its_log_is_found(read, path):
    assert read(path) == "all\r\nof it"


@pytest.mark.parametrize(
    "path",
    [
        "{tmp}/secret",
        "/x/one/out/../../../secret",
        "/x/../out/secret",
        "/x/one/out/link",
        "/x/two/out/secret",
        "/x/one/out/pipe",
        "/x/one/out/gone.txt",
        "/x/one/out/a\0.txt",
    ],
)
def test_a_log_can_name_no_other_file(read, path, tmp_path):
    assert read(path.format(tmp=tmp_path)) is None
