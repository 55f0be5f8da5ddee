"""A pipeline over the bundled workers: read a manuscript, then make thumbnails of its figures.

actiond serve workers/examples/figures.py actiond_workers.document actiond_workers.image
curl localhost:8000/manuscripts -H 'Prefer: wait=60' -F object=@paper.docx

To be called back, start the service with `--allow-host`, and add
-F dispatch.callback=https://app.example.com/done
"""

from typing import Any

from actiond import Abort, Context, File, StepFailed, action


@action(target="POST /manuscripts")
def illustrate(ctx: Context, object: File) -> list[dict[str, Any]]:
    """Give each figure's label, with its thumbnails or why it has none."""
    try:
        read = ctx.call("read", {"@type": "DocumentProcessingAction", "object": object})
    except StepFailed as failure:
        raise Abort(failure.error["description"]) from None
    pictures = [
        {"@type": "ImageProcessingAction", "name": figure.get("alternateName"), "object": picture}
        for figure in read["object"].get("hasPart", [])
        for picture in figure.get("encoding", [])
        if "sha256" in picture  # The others are links out of the document.
    ]
    outcomes = ctx.gather("resize", pictures, return_exceptions=True)
    return [
        {"label": picture["name"], "error": outcome.error["description"]}
        if isinstance(outcome, StepFailed)
        else {"label": picture["name"], "thumbnail": outcome["object"]["thumbnail"]}
        for picture, outcome in zip(pictures, outcomes, strict=True)
    ]
