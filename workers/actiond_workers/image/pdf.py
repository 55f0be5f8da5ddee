"""Draws the first page of a PDF, with PDFium."""

from pathlib import Path

import pypdfium2

from actiond import Abort, Context
from actiond_workers.image.conversion import Source, UnreadableError
from actiond_workers.image.limits import drawing_scale

_LOCKED = (pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY)
# PDFium rounds up, so floating-point noise would add a row.
_JUST_UNDER = 1 - 1e-7


def convert_pdf(path: Path, ctx: Context) -> Source:
    drawn = ctx.scratch / "page.tif"
    try:
        with pypdfium2.PdfDocument(path) as document:
            document.init_forms()  # Otherwise what was typed into a form is left out.
            page = document[0]
            scale = drawing_scale(*page.get_size()) * _JUST_UNDER
            page.render(scale=scale).to_pil().convert("RGB").save(drawn)
    except pypdfium2.PdfiumError as error:
        if error.err_code in _LOCKED:
            raise Abort("The PDF is password-protected. Send a copy with no password.") from None
        raise UnreadableError(str(error).rstrip(".")) from None
    return Source(drawn, tags={})
