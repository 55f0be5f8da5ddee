"""Turns a DOC, ODT or RTF file into a DOCX, with LibreOffice unable to follow a link."""

import shutil
from functools import partial
from pathlib import Path

from actiond import Abort, Context
from actiond_workers.document.confinement import can_confine, run_confined
from actiond_workers.document.formats import Format
from actiond_workers.programs import run_program

TIMEOUT = 180
_NAMES = ("soffice", "libreoffice")
_SYSTEM = (
    *("/usr/bin", "/usr/lib", "/usr/lib64", "/usr/share", "/bin", "/lib", "/lib64", "/proc"),
    *("/etc/fonts", "/etc/libreoffice", "/etc/ld.so.cache", "/etc/passwd", "/var/cache/fontconfig"),
    *("/var/lib/libreoffice", "/var/spool/libreoffice", "/dev/null", "/dev/urandom"),
)
_PROFILE = """<oor:items xmlns:oor="http://openoffice.org/2001/registry">
<item oor:path="/org.openoffice.Office.Common/Security/Scripting">
<prop oor:name="BlockUntrustedRefererLinks" oor:op="fuse"><value>true</value></prop>
<prop oor:name="DisableActiveContent" oor:op="fuse"><value>true</value></prop>
<prop oor:name="DisableMacrosExecution" oor:op="fuse"><value>true</value></prop>
</item></oor:items>"""


def as_docx(path: Path, kind: Format, ctx: Context) -> Path:
    # Whatever its settings say, LibreOffice fetches the pictures that a DOC or RTF file links to.
    if not can_confine():
        raise Abort(
            f"Reading {kind.name} files safely needs Linux 6.7 or later with Landlock, which the "
            "worker lacks. Save the file as DOCX and upload that."
        )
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
    convert = partial(run_program, ctx, _NAMES, arguments, purpose=purpose, timeout=TIMEOUT)
    run_confined(convert, [ctx.scratch, *map(Path, _SYSTEM), *_installations()])
    if not (converted := source.with_suffix(".docx")).exists():
        raise Abort(
            f"LibreOffice cannot read the {kind.name} file: it is damaged, cut short or "
            "password-protected. Save it as DOCX and upload that."
        )
    return converted


def _installations() -> list[Path]:
    """Find LibreOffice's own folder, which holds `program/soffice`."""
    programs = [Path(found).resolve() for found in map(shutil.which, _NAMES) if found]
    return [each.parents[1] if each.parent.name == "program" else each for each in programs]
