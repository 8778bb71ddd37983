import io
import zipfile
from concurrent.futures import ThreadPoolExecutor

import docx
import pytest
from docx.oxml.ns import nsdecls
from docx.oxml.parser import parse_xml

from grepglass.search.errors import GrepglassError
from grepglass.search.scope import archive_reader
from grepglass.search.scope.extract import extract, is_document

from support.bundles import docx_bytes, pdf_bytes, zip_bytes


def extracted(folder, name, body):
    (folder / name).write_bytes(body)
    return extract(str(folder / name))


def with_part(name, body):
    with zipfile.ZipFile(io.BytesIO(docx_bytes("text"))) as package:
        return zip_bytes({part: package.read(part) for part in package.namelist()} | {name: body})


def test_documents_are_known_by_name():
    names = ["a.pdf", "B.DOCX", "c.doc", "pdf", "d.pdf.txt"]
    assert [name for name in names if is_document(name)] == ["a.pdf", "B.DOCX"]


def test_each_line_of_a_pdf_knows_its_page(tmp_path):
    document = extracted(tmp_path, "a.pdf", pdf_bytes(["one", "two"], [], ["three"]))
    assert document.text == "one\ntwo\n\nthree\n"
    assert document.page_starts == (1, 3, 4)
    assert [document.page_of(line) for line in (1, 2, 3, 4)] == [1, 1, 2, 3]


def test_a_changed_file_is_read_again(tmp_path):
    assert extracted(tmp_path, "a.pdf", pdf_bytes(["old"])).text == "old\n"
    assert extracted(tmp_path, "a.pdf", pdf_bytes(["newer"])).text == "newer\n"


def test_pdfs_can_be_read_from_many_threads(tmp_path):
    def read(number):
        return extracted(tmp_path, f"{number}.pdf", pdf_bytes([f"page {number}"])).text

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(read, range(40))) == [f"page {n}\n" for n in range(40)]


def test_a_docx_reads_in_order_with_tables_changes_and_headers(tmp_path):
    document = docx.Document()
    document.sections[0].header.paragraphs[0].text = "Confidential"
    paragraph = document.add_paragraph("Rent is ")
    paragraph.paragraph_format.tab_stops.add_tab_stop(100)
    for change in (
        "<w:del {}><w:r><w:t>9</w:t></w:r></w:del>",
        "<w:ins {}><w:r><w:t>5</w:t></w:r></w:ins>",
    ):
        paragraph._p.append(parse_xml(change.format(nsdecls("w"))))
    left, right = document.add_table(1, 2).rows[0].cells
    left.text, right.text = "Term", "Two years"
    document.add_paragraph("Signed")
    document.save(tmp_path / "a.docx")
    result = extract(str(tmp_path / "a.docx"))
    assert result.text == "Rent is 5\nTerm\tTwo years\nSigned\nConfidential\n"
    assert result.page_of(1) is None


@pytest.mark.parametrize(
    ("name", "body", "problem"),
    [
        ("scan.pdf", pdf_bytes([], []), "the PDF has no text; a scan needs OCR first"),
        ("locked.pdf", pdf_bytes(["x"], locked=True), "the PDF is encrypted"),
        ("torn.pdf", b"%PDF-1.4\nnonsense", "the PDF is damaged"),
        ("empty.pdf", b"", "the PDF is damaged"),
        ("blank.docx", docx_bytes(""), "the DOCX has no text; a scan needs OCR first"),
        ("locked.docx", b"\xd0\xcf\x11\xe0....", "the DOCX is encrypted, or is an old .doc"),
        ("torn.docx", docx_bytes("x")[:900], "the DOCX is damaged"),
        ("other.docx", zip_bytes({"a": "b"}), "the DOCX is damaged"),
        ("xml.docx", with_part("word/document.xml", "<a"), "the DOCX is damaged"),
    ],
    ids=range(9),
)
def test_a_document_that_cannot_be_read_says_why(tmp_path, name, body, problem):
    with pytest.raises(GrepglassError) as caught:
        extracted(tmp_path, name, body)
    assert caught.value.message == f"{name}: {problem}"


def test_a_docx_is_held_to_the_limits_of_an_archive(tmp_path, monkeypatch):
    monkeypatch.setattr(archive_reader, "MAX_ENTRY_BYTES", archive_reader.MIB)
    with pytest.raises(GrepglassError, match=r"^a\.docx: word/document\.xml inflates past"):
        extracted(tmp_path, "a.docx", with_part("word/document.xml", bytes(2 * archive_reader.MIB)))
