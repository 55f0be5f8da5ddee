"""The shape of an item of an article's `citation`."""

from typing_extensions import TypedDict

# A Person or an Organization. `roleName` says what a contributor did.
CitedParty = TypedDict(
    "CitedParty",
    {"@type": str, "name": str, "familyName": str, "givenName": str, "roleName": str},
    total=False,
)
# The journal, book or site that holds a cited work.
CitedContainer = TypedDict("CitedContainer", {"@type": str, "name": str})


class PageSelector(TypedDict):
    name: str
    pagination: str


Citation = TypedDict(
    "Citation",
    {
        "@type": str,
        "@id": str,  # `#` and the id of its entry in the page
        "name": str,
        "text": str,  # its entry, as the reference list shows it
        "author": list[CitedParty],
        "editor": list[CitedParty],
        "contributor": list[CitedParty],
        "datePublished": str,
        "isPartOf": CitedContainer,
        "publisher": CitedParty,
        "bookEdition": str,
        "volumeNumber": str,
        "issueNumber": str,
        "pageStart": str,
        "pageEnd": str,
        "pagination": str,
        "doi": str,
        "isbn": str,
        "issn": str,
        "identifier": str,
        "url": str,
        # Only a TargetRole has these. It is a call-out to a page of the work with this `@id`.
        "citation": str,
        "hasSelector": PageSelector,
    },
    total=False,
)
