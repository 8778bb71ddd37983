"""Builds the archives and documents that tests open."""

import io
import struct
import zipfile
import zlib

import docx


def zip_bytes(files, method=zipfile.ZIP_DEFLATED):
    """A ZIP of `files`: a name, or a ZipInfo, to its text or bytes."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        for name, body in files.items():
            archive.writestr(name, body)
    return buffer.getvalue()


def write_zip(path, files, method=zipfile.ZIP_DEFLATED):
    path.write_bytes(zip_bytes(files, method))
    return str(path)


def raw_entry(name, body=b"text", *, flags=0, method=0, stored=None, size=None, extra=b""):
    """One entry for `raw_zip`. `stored` is its compressed form, and `size` what it declares."""
    stored = body if stored is None else stored
    size = len(body) if size is None else size
    fields = (
        20,
        flags,
        method,
        0,
        0x21,
        zlib.crc32(body),
        len(stored),
        size,
        len(name),
        len(extra),
    )
    return struct.pack("<5H3I2H", *fields), name + extra, stored


def raw_zip(path, *entries):
    """Write a ZIP that zipfile would not: with legacy names, false sizes or encrypted entries."""
    bodies = directory = b""
    for fields, name, stored in entries:
        directory += b"PK\1\2\x14\0" + fields + struct.pack("<3H2I", 0, 0, 0, 0, len(bodies)) + name
        bodies += b"PK\3\4" + fields + name + stored
    counts = (0, 0, len(entries), len(entries), len(directory), len(bodies), 0)
    path.write_bytes(bodies + directory + b"PK\5\6" + struct.pack("<4H2IH", *counts))
    return str(path)


def pdf_bytes(*pages, locked=False):
    """A PDF with these pages, each a list of lines. `locked` makes it want a password."""
    objects = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        "",
        "<< /Subtype /Type1 /BaseFont /Helvetica >>",
    ]
    kids = []
    for lines in pages:
        drawing = "BT /F 11 Tf 50 750 Td 14 TL " + "".join(f"({line}) ' " for line in lines) + "ET"
        objects.append(f"<< /Length {len(drawing)} >>\nstream\n{drawing}\nendstream")
        objects.append(
            f"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Contents {len(objects)} 0 R"
            " /Resources << /Font << /F 3 0 R >> >> >>"
        )
        kids.append(f"{len(objects)} 0 R")
    objects[1] = f"<< /Type /Pages /Count {len(kids)} /Kids [{' '.join(kids)}] >>"
    key = "00" * 32
    lock = f"/Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O <{key}> /U <{key}> >>"
    text, table = "%PDF-1.4\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, body in enumerate(objects, 1):
        table += f"{len(text):010} 00000 n \n"
        text += f"{number} 0 obj\n{body}\nendobj\n"
    trailer = f"trailer\n<< /Size {len(objects) + 1} /Root 1 0 R {lock if locked else ''} >>\n"
    # A comment holds a NUL, as the compressed streams of any real PDF do.
    return f"{text}{table}{trailer}%\0\nstartxref\n{len(text)}\n%%EOF\n".encode("latin-1")


def docx_bytes(*paragraphs):
    document = docx.Document()
    for paragraph in paragraphs:
        document.add_paragraph(paragraph)
    buffer = io.BytesIO()
    document.save(buffer)
    return buffer.getvalue()


def contracts_zip(folder):
    """A bundle as people send them: text, PDF, DOCX, a scan and an encrypted entry."""
    lease = pdf_bytes(["Lease of 4 Mill Lane"], ["No assignment of this lease", "without consent."])
    supply = docx_bytes("Supply agreement", "Either party may make an assignment to an affiliate.")
    return raw_zip(
        folder / "contracts.zip",
        raw_entry(b"legal/lease.pdf", lease),
        raw_entry(b"legal/supply.docx", supply),
        raw_entry(b"legal/nda.txt", b"Mutual NDA\r\nSecrets stay secret\r\nfor five years.\r\n"),
        raw_entry(b"legal/scan.pdf", pdf_bytes([])),
        raw_entry(b"legal/salaries.txt", flags=1),
        raw_entry(b"kitchen/menu.txt", b"Soup of the day\n"),
    )
