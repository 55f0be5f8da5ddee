"""The properties that a manuscript's front matter, back matter and captions give its article."""

from typing import Literal

from typing_extensions import TypedDict

_Typed = TypedDict("_Typed", {"@type": str})
_Named = TypedDict("_Named", {"@id": str, "name": str, "alternateName": str}, total=False)
_Party = TypedDict("_Party", {"@type": Literal["Person", "Organization"]})


class Pointer(_Typed, _Named):
    """Enough to tell which person, organisation or resource is meant, or the article itself."""


class PostalAddress(_Typed, total=False):
    addressLocality: str
    addressRegion: str
    addressCountry: str


class Location(_Typed):
    """A Place."""

    address: PostalAddress


class ContactPoint(_Typed, total=False):
    """One way to reach an author. `contactType` is its label in the footnote."""

    contactType: str
    name: str
    description: str
    email: str
    telephone: str
    faxNumber: str
    address: str
    url: str


class ContributeAction(_Typed, total=False):
    """An author's footnote that gives no contact details."""

    description: str
    noteIdentifier: str


class AuthorizeAction(_Typed):
    """The permission that a source gave."""

    actionStatus: str


class Comment(_Typed):
    text: str


class Party(_Party, _Named, total=False):
    """A Person or an Organization."""

    familyName: str
    givenName: str
    additionalName: str
    sameAs: list[str]
    affiliation: list["Party"]
    parentOrganization: "Party"
    location: Location
    roleName: Literal["author", "contributor"]
    contactPoint: list[ContactPoint]
    roleContactPointNoteIdentifier: str
    roleAction: list[ContributeAction]
    potentialAction: AuthorizeAction
    funder: list["Party"]
    funding: list["Grant"]


class Grant(_Typed, total=False):
    """A row of the funding table. Only the article's own list has `fundedItem`."""

    identifier: str
    name: str
    alternateName: str
    description: str
    url: str
    funder: Party
    comment: Comment
    fundedItem: list[Pointer]


class Topic(_Typed, total=False):
    """A keyword that has a link."""

    name: str
    url: str


class Summary(_Typed, total=False):
    """A WPAbstract or a WPImpactStatement."""

    name: str
    text: str


class LinkedFile(_Typed, total=False):
    """A figure's stored picture, or a file outside the document, which has only its URL."""

    contentUrl: str
    name: str
    encodingFormat: str
    contentSize: int
    sha256: str
    width: int
    height: int
    isBasedOn: str


class _Work(TypedDict, total=False):
    """What a section can say of the article, and a caption of its resource."""

    author: list[Party]
    contributor: list[Party]
    keywords: list[str]
    about: list[Topic]
    license: str
    copyrightYear: int
    copyrightHolder: list[Party]
    funding: list[Grant]
    funder: list[Party]


class Resource(_Typed, _Named, _Work, total=False):
    """A figure, panel, table, formula, listing, text box or linked file, or the source of one."""

    caption: str
    text: str
    url: str
    identifier: str
    programmingLanguage: str
    contentUrl: str
    distribution: list[LinkedFile]
    encoding: list[LinkedFile]
    hasPart: list["Resource"]
    isBasedOn: list["Resource"]
    exampleOfWork: list["Resource"]
    provider: list[Party]
    potentialAction: AuthorizeAction


class Ds3Properties(_Work, total=False):
    name: str
    headline: str
    description: str
    abstract: str
    detailedDescription: list[Summary]
    sourceOrganization: list[Party]
    hasPart: list[Resource]
