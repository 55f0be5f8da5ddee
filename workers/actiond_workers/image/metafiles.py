"""Converts EMF and WMF to SVG with Inkscape, to be drawn within the same limits as any SVG."""

import shutil
from functools import partial
from pathlib import Path

from actiond import Context
from actiond_workers.image.conversion import Source, UnreadableError
from actiond_workers.image.limits import PROGRAM_SECONDS
from actiond_workers.programs import run_program


def _convert(suffix: str, options: list[str], path: Path, ctx: Context) -> Source:
    # Inkscape tells a format by the file's name.
    named = shutil.copyfile(path, ctx.scratch / f"drawing.{suffix}")
    drawn = named.with_suffix(".svg")
    arguments = [*options, "--export-plain-svg", f"--export-filename={drawn.name}", named.name]
    purpose = f"read the {suffix.upper()} file"
    run_program(ctx, ["inkscape"], arguments, purpose=purpose, timeout=PROGRAM_SECONDS)
    if not drawn.exists():  # Inkscape exits with 0 even when it fails.
        raise UnreadableError("Inkscape could not open it")
    return Source(drawn, tags={})


convert_emf = partial(_convert, "emf", [])
# Inkscape may draw a WMF larger than the page that it gives it.
convert_wmf = partial(_convert, "wmf", ["--export-area-drawing"])
