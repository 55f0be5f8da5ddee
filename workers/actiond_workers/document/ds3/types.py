"""The properties that a manuscript's front matter, back matter and captions give its article."""

from typing import Any

from typing_extensions import TypedDict

Node = dict[str, Any]  # a JSON-LD object, with its `@type`


class Ds3Properties(TypedDict, total=False):
    name: str
    headline: str
    description: str
    abstract: str
    detailedDescription: list[Node]  # each WPAbstract and WPImpactStatement
    author: list[Node]  # each a Person, with `name` and a list `affiliation`, or an Organization
    contributor: list[Node]
    sourceOrganization: list[Node]  # the list of affiliations
    keywords: list[str]
    about: list[Node]
    license: str
    copyrightYear: int
    copyrightHolder: list[Node]
    funding: list[Node]  # each a Grant
    funder: list[Node]
    hasPart: list[Node]


def node(kind: str, **properties: Any) -> Node:
    """An object of that type, with those of the properties that hold something."""
    return {"@type": kind} | {name: value for name, value in properties.items() if value}
