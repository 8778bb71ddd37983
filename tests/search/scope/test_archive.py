import errno
import gc
import io
import os
import stat
import struct
import tarfile
import tempfile
import zipfile
import zlib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import zstandard
from hypothesis import given, strategies as st

from grepglass.search import Engine
from grepglass.search.errors import ErrorKind, GrepglassError
from grepglass.search.scope import archive_reader
from grepglass.search.scope.archive import inflate
from grepglass.search.scope.archive_reader import MIB

from support.bundles import raw_entry, raw_zip, write_zip, zip_bytes

METHODS = [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "bundle.zip"


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    """Where the temporary folders go."""
    folder = tmp_path / "scratch"
    folder.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    return folder


def contents(inflated):
    root = Path(inflated.folder)
    return {str(p.relative_to(root)): p.read_bytes() for p in root.rglob("*") if p.is_file()}


def refusal(path, prefix=None):
    with pytest.raises(GrepglassError) as caught:
        inflate(str(path), prefix)
    return caught.value


@pytest.mark.parametrize("method", METHODS)
def test_entries_keep_their_names_and_bytes(path, method):
    files = {"a.txt": b"one\n" * 500, "deep/er/b.bin": b"\0\1", "empty": b""}
    inflated = inflate(write_zip(path, files, method))
    assert contents(inflated) == files
    assert inflated.skipped == {}


def test_zstandard_entries_open(path):
    entry = raw_entry(b"a.txt", b"hello", method=93, stored=zstandard.compress(b"hello"))
    assert contents(inflate(raw_zip(path, entry))) == {"a.txt": b"hello"}


def test_the_folder_is_private_and_goes_on_close(path, scratch):
    inflated = inflate(write_zip(path, {"a": "x"}))
    assert stat.S_IMODE(os.stat(inflated.folder).st_mode) == 0o700
    inflated.close()
    inflated.close()
    assert list(scratch.iterdir()) == []


@pytest.mark.filterwarnings("ignore::ResourceWarning")
def test_the_folder_goes_even_if_nobody_closes_it(path, scratch):
    inflate(write_zip(path, {"a": "x"}))
    gc.collect()
    assert list(scratch.iterdir()) == []


def test_the_folder_avoids_a_repository_above_it(path, scratch):
    (scratch / ".git").mkdir()
    assert not inflate(write_zip(path, {"a": "x"})).folder.startswith(str(scratch))


def test_times_are_kept(path):
    exact = raw_entry(b"a", extra=struct.pack("<HHBI", 0x5455, 5, 1, 1_600_000_001))
    inflated = inflate(raw_zip(path, exact, raw_entry(b"b")))
    assert os.stat(f"{inflated.folder}/a").st_mtime == 1_600_000_001
    assert os.stat(f"{inflated.folder}/b").st_mtime == pytest.approx(315_532_800, abs=86_400)


@pytest.mark.parametrize("prefix", ["legal", "legal/", "/legal", "./legal", "legal\\"])
def test_a_prefix_is_a_whole_folder_and_stays_in_the_names(path, prefix):
    archive = write_zip(path, {"legal/a": "1", "legalese/b": "2", "other/c.zip": "3"})
    inflated = inflate(archive, prefix)
    assert contents(inflated) == {"legal/a": b"1"}
    assert inflated.skipped == {}


def test_a_prefix_that_is_not_there_is_named(path):
    error = refusal(write_zip(path, {"a/b": ""}), "c")
    assert error.message.endswith("the archive has no folder c")


def test_what_is_left_out_is_counted_by_cause(path):
    archive = raw_zip(
        path,
        raw_entry(b"ok.txt"),
        raw_entry(b"ok.txt", b"again"),
        raw_entry(b"ok.txt/under"),
        raw_entry(b"secret.txt", flags=1),
        raw_entry(b"inner.ZIP", zip_bytes({"hidden.txt": "x"})),
        raw_entry(b"__MACOSX/._ok.txt"),
        raw_entry(b"huge.txt", method=9),
    )
    inflated = inflate(archive)
    assert sorted(contents(inflated)) == ["inner.ZIP", "ok.txt"]
    assert inflated.skipped == {
        "duplicate-name": 2,
        "encrypted": 1,
        "nested-zip": 1,
        "macos-metadata": 1,
        "unknown-compression": 1,
    }
    assert inflated.refusal("secret.txt").message.startswith("secret.txt: this entry is encrypted")
    assert inflated.refusal("ok.txt") is None


@pytest.mark.parametrize(
    "name",
    ["../out", "a/../../out", "..\\out", "C:\\out", "a\0b", "n" * 300, "d/" * 200 + "f", ""],
    ids=range(8),
)
def test_an_unsafe_name_is_left_out(path, scratch, name):
    inflated = inflate(raw_zip(path, raw_entry(name.encode())))
    assert inflated.skipped == {"unsafe-name": 1}
    assert [p for p in scratch.rglob("*") if p.is_file()] == []


def test_an_absolute_name_is_left_out(path, tmp_path):
    target = tmp_path / "outside.txt"
    assert inflate(raw_zip(path, raw_entry(bytes(target)))).skipped == {"unsafe-name": 1}
    assert not target.exists()


def test_a_link_is_not_made_so_nothing_is_written_through_it(path, tmp_path):
    link = zipfile.ZipInfo("door")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    inflated = inflate(write_zip(path, {link: str(tmp_path), "door/planted": "x"}))
    assert inflated.skipped == {"link": 1}
    assert contents(inflated) == {"door/planted": b"x"}
    assert not (tmp_path / "planted").exists()


@pytest.mark.parametrize(
    ("name", "page"),
    [
        ("café.txt", "utf-8"),
        ("résumé.txt", "cp437"),
        ("Größe.txt", "cp437"),
        ("ação.txt", "cp850"),
        ("café.txt", "cp1252"),
        ("Договор.txt", "cp866"),
        ("表.txt", "cp932"),
        ("テスト.txt", "cp932"),
        ("契約書.txt", "cp932"),
        ("合同.txt", "gbk"),
        ("新建文本文档.txt", "gbk"),
        ("合約.txt", "cp950"),
        ("계약서.txt", "cp949"),
    ],
)
def test_legacy_names_and_backslashes_are_read(path, name, page):
    archive = raw_zip(path, raw_entry(f".\\docs\\{name}".encode(page)))
    assert list(contents(inflate(archive))) == [f"docs/{name}"]


def test_the_unicode_path_field_beats_a_guess(path):
    raw, name = "συμβόλαιο".encode("cp737"), "συμβόλαιο".encode()
    field = struct.pack("<HHBI", 0x7075, 5 + len(name), 1, zlib.crc32(raw)) + name
    assert list(contents(inflate(raw_zip(path, raw_entry(raw, extra=field))))) == ["συμβόλαιο"]


def test_too_many_entries_are_refused(path):
    error = refusal(write_zip(path, dict.fromkeys(map(str, range(10_001)), ""), zipfile.ZIP_STORED))
    assert error.kind is ErrorKind.LIMIT
    assert "10,000 entries" in error.message


def test_an_entry_that_declares_little_is_measured_as_it_inflates(path):
    body = bytes(64 * MIB + 1)
    bomb = raw_entry(b"bomb", body, method=8, stored=zlib.compress(body, 1, wbits=-15), size=10)
    inflated = inflate(raw_zip(path, bomb, raw_entry(b"note.txt")))
    assert (list(contents(inflated)), inflated.skipped) == (["note.txt"], {"too-large": 1})
    assert inflated.refusal("bomb").message == (
        "bomb: this entry inflates past the limit of 64 MiB for one entry, so it was left out"
    )


def test_an_entry_that_declares_much_is_not_refused_for_it(path):
    archive = raw_zip(path, raw_entry(b"a", b"small", size=2**31))
    assert contents(inflate(archive)) == {"a": b"small"}


@pytest.mark.parametrize("method", METHODS)
def test_an_entry_may_fill_its_limit_but_not_pass_it(path, monkeypatch, method):
    monkeypatch.setattr(archive_reader, "MAX_ENTRY_BYTES", MIB)
    assert len(contents(inflate(write_zip(path, {"a": bytes(MIB)}, method)))["a"]) == MIB
    assert inflate(write_zip(path, {"a": bytes(MIB + 1)}, method)).skipped == {"too-large": 1}


def test_a_large_video_costs_none_of_the_budget_and_is_refused_by_name(path, monkeypatch):
    monkeypatch.setattr(archive_reader, "MAX_ENTRY_BYTES", MIB)
    monkeypatch.setattr(archive_reader, "MAX_ARCHIVE_BYTES", MIB)
    files = {"tour.mp4": bytes(2 * MIB), "lease.txt": "rent\n" * 200_000}
    with Engine(write_zip(path, files, zipfile.ZIP_STORED)) as engine:
        reply = engine.grep("rent")
        assert (reply.total, reply.skipped) == (200_000, {"too-large": 1})
        assert "tour.mp4: this entry inflates past" in engine.read_file("tour.mp4").text
        assert engine.roots.archive_notices == ["Left out of the archive for size: tour.mp4."]


def test_past_its_budget_an_archive_opens_documents_and_text_first(path, monkeypatch):
    monkeypatch.setattr(archive_reader, "MAX_ARCHIVE_BYTES", 3 * MIB)
    files = {f"pics/{n}.JPG": bytes(MIB // 4) for n in range(8)}
    files |= {"main.ts": bytes(MIB), "dump.sql": bytes(2 * MIB), "deed.pdf": bytes(3 * MIB // 2)}
    archive = write_zip(path, files)
    inflated = inflate(archive)
    assert set(contents(inflated)) == {"deed.pdf", "main.ts", "pics/0.JPG", "pics/1.JPG"}
    assert inflated.skipped == {"over-budget": 7}
    assert inflated.size_notice.endswith(
        "dump.sql, pics/2.JPG, pics/3.JPG, pics/4.JPG, pics/5.JPG and 2 more."
    )
    assert "did not fit" in inflated.refusal("dump.sql").message
    assert len(contents(inflate(archive, "pics"))) == 8


def test_a_bomb_of_many_entries_inflates_no_more_than_the_budget(path, monkeypatch):
    monkeypatch.setattr(archive_reader, "MAX_ENTRY_BYTES", MIB)
    monkeypatch.setattr(archive_reader, "MAX_ARCHIVE_BYTES", 4 * MIB)
    body = bytes(3 * MIB)
    stored = zlib.compress(body, wbits=-15)
    bombs = (raw_entry(b"%d" % n, body, method=8, stored=stored, size=0) for n in range(100))
    inflated = inflate(raw_zip(path, *bombs))
    assert (contents(inflated), inflated.skipped) == ({}, {"too-large": 2, "over-budget": 98})


def test_archives_that_open_together_each_open_whole(path, monkeypatch):
    monkeypatch.setattr(archive_reader, "MAX_ARCHIVE_BYTES", 3 * MIB)
    archive = write_zip(path, {"a": bytes(2 * MIB)})
    with ThreadPoolExecutor(4) as pool:
        assert [list(contents(each)) for each in pool.map(inflate, [archive] * 4)] == [["a"]] * 4


def test_a_tar_is_named_even_when_it_ends_in_a_zip(path):
    inner = zip_bytes({"a": "x"})
    member = tarfile.TarInfo("inner.zip")
    member.size = len(inner)
    with tarfile.open(path, "w") as tar:
        tar.addfile(member, io.BytesIO(inner))
    assert "a tar file; only ZIP archives open" in refusal(path).message


@pytest.mark.parametrize(
    ("body", "problem"),
    [
        (b"", "not a folder or a ZIP archive"),
        (b"plain text", "not a folder or a ZIP archive"),
        (b"\x1f\x8b\x08", "a gzip file"),
        (zip_bytes({"a": "x"})[:-30], "damaged or cut short"),
        (zip_bytes({"a": "good"}, 0).replace(b"good", b"evil"), "a fails its checksum"),
    ],
    ids=range(5),
)
def test_what_is_not_a_whole_zip_gets_a_plain_message(path, body, problem):
    path.write_bytes(body)
    assert problem in refusal(path).message


def test_a_full_disk_is_named_and_leaves_nothing(path, scratch, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    archive = write_zip(path, {"a": "x"})
    monkeypatch.setattr(os, "utime", full)
    assert "No space left on device" in refusal(archive).message
    assert list(scratch.iterdir()) == []


@given(st.sampled_from(METHODS), st.integers(0, 10_000), st.integers(0, 255))
def test_damage_never_changes_an_entry_unnoticed(path, method, place, byte):
    data = bytearray(zip_bytes({zipfile.ZipInfo("a"): "first", "b/c": "second " * 9}, method))
    data[place % len(data)] = byte
    path.write_bytes(data)
    try:
        bodies = set(contents(inflate(str(path))).values())
    except GrepglassError:
        bodies = set()
    assert bodies <= {b"first", b"second " * 9}


@pytest.mark.parametrize(
    ("entries", "is_exact"),
    [
        ([raw_entry(b"docs/big", bytes(MIB + 1))], False),
        ([raw_entry(b"docs/secret", flags=1)], False),
        ([raw_entry(b"docs/odd", method=98)], False),
        ([raw_entry(b"docs/twice"), raw_entry(b"docs/twice")], False),
        ([raw_entry(b"docs/inner.zip"), raw_entry(b"__MACOSX/docs/._a")], True),
    ],
)
def test_a_total_is_not_exact_where_an_entry_is_missing(path, monkeypatch, entries, is_exact):
    monkeypatch.setattr(archive_reader, "MAX_ENTRY_BYTES", MIB)
    with Engine(raw_zip(path, raw_entry(b"src/a"), raw_entry(b"docs/a"), *entries)) as engine:
        for folder in (".", "docs"):
            assert engine.grep("x", path=folder).total_is_exact == is_exact
            assert engine.find(path=folder).total_is_exact == is_exact
            assert engine.file_search("x", path=folder).total_is_exact == is_exact
        assert engine.grep("x", path="src").total_is_exact
