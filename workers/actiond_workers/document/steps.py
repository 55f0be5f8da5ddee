"""The steps that understand a manuscript, in order. One that fails costs only what it adds."""

import copy
import logging
from collections.abc import Callable

from actiond import ProgressEvent
from actiond_workers.document import citations, ds3, ordinary
from actiond_workers.document.links import resolve_links
from actiond_workers.document.manuscript import Manuscript
from actiond_workers.document.notes import place_notes
from actiond_workers.document.sections import nest_sections

log = logging.getLogger(__name__)

Step = Callable[[Manuscript], None]

UNDERSTANDING: dict[str, Step] = {
    "finding citations": citations.find_citations,
    "reading DS3 front and back matter": ds3.find_ds3_matter,
    "finding the title, authors and headings": ordinary.find_ordinary_matter,
    "finding figures and tables": ds3.find_resources,
    "marking abbreviations": ds3.mark_abbreviations,
}


def understand(manuscript: Manuscript, event: ProgressEvent) -> None:
    for done, (description, step) in enumerate(UNDERSTANDING.items(), 1):
        with event.emit_event(description):
            _attempt(step, description, manuscript)
        event.progress(100 * done / len(UNDERSTANDING))


def arrange(manuscript: Manuscript) -> None:
    """Bring the notes into the body, and give the body its links and sections."""
    place_notes(manuscript)
    resolve_links(manuscript)
    nest_sections(manuscript)


def _attempt(step: Step, description: str, manuscript: Manuscript) -> None:
    before = copy.deepcopy((manuscript.body, manuscript.notes, manuscript.article))
    try:
        step(manuscript)
    except Exception:
        log.exception("A document step failed: %s", description)
        manuscript.body, manuscript.notes, manuscript.article = before
        manuscript.warn(
            "StepFailed",
            f"The step of {description} failed. Its text is in the page, but not in the data.",
        )
