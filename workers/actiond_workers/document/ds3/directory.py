"""What each bookmark names, so that a cross-reference can stand for it."""

from typing import Any

from actiond_workers.document.ds3.passage import Passage
from actiond_workers.document.manuscript import Manuscript, Node

# A cross-reference does not copy a person's contributions and funding, which belong to one place.
ROLE_PROPERTIES = {
    "roleName",
    "roleAction",
    "contactPoint",
    "roleContactPointNoteIdentifier",
    "funding",
    "funder",
}


class Directory:
    """A directory starts with the people and organisations that the article has so far."""

    def __init__(self, manuscript: Manuscript) -> None:
        self.manuscript = manuscript
        self._named: dict[str, Node] = {}
        self._units: dict[str, Node] = {}
        self._aliases = {
            bookmark.get("id", ""): bookmark.get("data-names", "")
            for bookmark in manuscript.body.iterfind(".//a[@data-names]")
        }
        for name in ("sourceOrganization", "author", "contributor"):
            for party in manuscript.article.get(name, []):
                self.add(party)

    def name(self, thing: Node, passage: Passage) -> Node:
        """Make the passage's first bookmark the node's `@id`, and the others its aliases."""
        for bookmark in passage.bookmarks:
            identifier = thing.setdefault("@id", f"#{bookmark.get('id')}")
            bookmark.set("data-names", identifier)
            self._aliases[bookmark.get("id", "")] = identifier
        return thing

    def add(self, thing: Node, unit: Node | None = None) -> None:
        if identifier := thing.get("@id"):
            self._named.setdefault(identifier, thing)
            self._units.setdefault(identifier, unit or thing)
        if parent := thing.get("parentOrganization"):
            self.add(parent, None if identifier else unit or thing)
        for affiliation in thing.get("affiliation", []):
            if isinstance(affiliation, dict):
                self.add(affiliation)

    def find(self, passage: Passage) -> Node | None:
        """Return the object that the passage cross-references, and not a copy."""
        return self._named.get(self._aliases.get(passage.target, ""))

    def party(self, passage: Passage) -> Node | None:
        """Return a copy of the person or organisation that the passage cross-references."""
        found = self.find(passage)
        if not found or found["@type"] not in ("Person", "Organization"):
            return None
        return dict(_without_roles(found))

    def organization(self, passage: Passage, *, whole: bool = False) -> Node | None:
        """Return an organisation only, as people's affiliations would nest without end.

        With `whole`, a bookmark on the parent in `Unit < Parent` stands for the unit.
        """
        found = self.find(passage)
        if not found or found["@type"] != "Organization":
            return None
        return dict(_without_roles(self._units[found["@id"]] if whole else found))


def _without_roles(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _without_roles(value[key]) for key in value if key not in ROLE_PROPERTIES}
    return [_without_roles(each) for each in value] if isinstance(value, list) else value


def pointer_to(thing: Node) -> Node:
    """Return just enough of the node to identify it."""
    return {key: thing[key] for key in ("@type", "@id", "name", "alternateName") if key in thing}
