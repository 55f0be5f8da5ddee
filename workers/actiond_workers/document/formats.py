"""Tells a document's format by its content."""

import mmap
from pathlib import Path
from typing import NamedTuple

from actiond import Abort
from actiond_workers.document.reading.package import PASSWORD_PROTECTED, Package


class Format(NamedTuple):
    name: str
    media_type: str
    import_filter: str | None = None  # LibreOffice reads the format with this filter.


DOCX = Format("DOCX", "application/vnd.openxmlformats-officedocument.wordprocessingml.document")
DOC = Format("DOC", "application/msword", "MS Word 97")
ODT = Format("ODT", "application/vnd.oasis.opendocument.text", "writer8")
RTF = Format("RTF", "application/rtf", "Rich Text Format")

_COMPOUND_FILE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
_OTHERS = {b"%PDF": "a PDF", b"\x89PNG": "a PNG image", b"\xff\xd8\xff": "a JPEG image"}
_OTHER_PACKAGES = {"xl/workbook.xml": "a workbook", "ppt/presentation.xml": "a presentation"}
_SMALLEST_SECTOR = 64
_ENCRYPTED_FLAG_BYTE = 11


def identify(path: Path) -> Format:
    with path.open("rb") as file:
        head = file.read(8)
    if not head:
        raise Abort("The file is empty. Upload it again.")
    if head.startswith(b"PK"):
        return _packaged(Package(path))
    if head == _COMPOUND_FILE:
        return _compound(path)
    if head.startswith(b"{\\rtf"):
        return RTF
    raise _unsupported(next((_OTHERS[each] for each in _OTHERS if head.startswith(each)), None))


def _packaged(package: Package) -> Format:
    if "mimetype" in package and package.read("mimetype").startswith(ODT.media_type.encode()):
        manifest = "META-INF/manifest.xml"
        if manifest in package and b"encryption-data" in package.read(manifest):
            raise Abort(PASSWORD_PROTECTED)
        return ODT
    main = package.main_part()
    if main is None or main in _OTHER_PACKAGES:
        raise _unsupported(_OTHER_PACKAGES.get(main or "", "a ZIP archive"))
    return DOCX


def _compound(path: Path) -> Format:
    """Tell a DOC from a password-protected DOCX by the names of the container's streams."""
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        if content.find("EncryptedPackage".encode("utf-16-le")) >= 0:
            raise Abort(PASSWORD_PROTECTED)
        if content.find("WordDocument".encode("utf-16-le")) < 0:
            raise _unsupported("an Office file that is damaged or is not Word's")
        start = -1
        while (start := content.find(b"\xec\xa5\xc1\x00", start + 1)) >= 0:  # Word's own header
            if start % _SMALLEST_SECTOR == 0:
                flags = content[start + _ENCRYPTED_FLAG_BYTE : start + _ENCRYPTED_FLAG_BYTE + 1]
                if int.from_bytes(flags) & 1:
                    raise Abort(PASSWORD_PROTECTED)
                break
    return DOC


def _unsupported(found: str | None) -> Abort:
    what = f"is {found}, not" if found else "is not"
    return Abort(f"The file's content {what} a supported document. Send DOCX, DOC, ODT or RTF.")
