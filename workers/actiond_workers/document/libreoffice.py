"""Turns a DOC, ODT or RTF file into a DOCX, with LibreOffice told to follow no link."""

import shutil
from pathlib import Path

from actiond import Abort, Context
from actiond_workers.document.formats import Format
from actiond_workers.programs import run_program

TIMEOUT = 180
_SETTINGS = {
    "BlockUntrustedRefererLinks": "true",
    "DisableActiveContent": "true",
    "DisableMacrosExecution": "true",
}
_PROFILE = (
    '<oor:items xmlns:oor="http://openoffice.org/2001/registry">'
    '<item oor:path="/org.openoffice.Office.Common/Security/Scripting">'
    + "".join(
        f'<prop oor:name="{name}" oor:op="fuse"><value>{value}</value></prop>'
        for name, value in _SETTINGS.items()
    )
    + "</item></oor:items>"
)


def as_docx(path: Path, kind: Format, ctx: Context) -> Path:
    folder = ctx.scratch / "libreoffice"
    (folder / "user").mkdir(parents=True)
    (folder / "user" / "registrymodifications.xcu").write_text(_PROFILE)
    source = folder / f"document.{kind.name.lower()}"
    shutil.copyfile(path, source)
    arguments: list[str | Path] = [
        f"-env:UserInstallation={folder.as_uri()}",
        "--headless",
        f"--infilter={kind.import_filter}",
        *("--convert-to", "docx:MS Word 2007 XML", "--outdir", folder, source),
    ]
    purpose = f"read {kind.name} files"
    run_program(ctx, ["soffice", "libreoffice"], arguments, purpose=purpose, timeout=TIMEOUT)
    if not (converted := source.with_suffix(".docx")).exists():
        raise Abort(
            f"LibreOffice cannot read the {kind.name} file: it is damaged, cut short or "
            "password-protected. Save it as DOCX and upload that."
        )
    return converted
