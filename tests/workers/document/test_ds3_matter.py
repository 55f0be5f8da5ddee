"""DS3 titles, people, statements and abbreviations."""

import json

import pytest
from pydantic import TypeAdapter

from actiond_workers.document.ds3.types import Ds3Properties
from actiond_workers.document.manuscript import text_of
from actiond_workers.document.reading import read_docx
from tests.support.shared_data import SHARED_DATA, needs_shared_data
from tests.workers.document.ds3_reading import read_ds3, understand, warned
from tests.workers.document.making import (
    bookmark,
    field,
    heading,
    item,
    link,
    note_call,
    paragraph,
    run,
)

TITLE = heading(1, "On bats")


def section(name, *blocks):
    return heading(2, name) + "".join(blocks)


@needs_shared_data
def test_public_manuscripts_give_their_titles_and_authors_and_lose_no_text():
    expected = json.loads((SHARED_DATA / "media/expected.json").read_text())
    paths = sorted((SHARED_DATA / "media/documents").glob("*.ds3.docx"))
    assert paths
    for path in paths:
        facts, manuscript = expected[f"documents/{path.name}"], understand(path)
        article = manuscript.article
        assert article["name"] == facts["title"]
        if "authors" in facts:
            assert [author["name"] for author in article["author"]] == facts["authors"]
        assert manuscript.warnings == []
        assert sorted(manuscript.body.text_content()) == sorted(read_docx(path).body.text_content())
        assert TypeAdapter(Ds3Properties).validate_json(json.dumps(article)) == article


def test_title_and_subtitle_are_read_and_marked(tmp_path):
    blocks = paragraph("On bats", style="Title"), paragraph("A survey", style="Subtitle")
    manuscript = read_ds3(tmp_path, *blocks)
    assert manuscript.article == {"name": "On bats", "headline": "A survey"}
    assert [block.get("class") for block in manuscript.body] == ["title", "subtitle"]


@pytest.mark.parametrize(
    "blocks",
    [
        [heading(1, "Introduction"), paragraph("Bats fly.")],
        [heading(1, "1. Why bats"), paragraph("Bats fly.")],
        [heading(1, "Why bats"), heading(1, "How we counted")],
        [paragraph(run("On bats", bold=True)), heading(1, "Why bats")],
        [section("Abstract", paragraph("Short."), paragraph("Keywords: bats"))],
        [section("Abstract", paragraph("Short."), paragraph(run("Methods", bold=True)))],
    ],
)
def test_an_ordinary_manuscript_is_left_alone(tmp_path, blocks):
    manuscript = read_ds3(tmp_path, *blocks)
    assert manuscript.article == {}
    assert manuscript.body.xpath(".//@class") == []


def test_a_person_takes_an_affiliation_bookmarked_further_down(tmp_path):
    orcid = "https://orcid.org/0000-0001"
    author = item(link(orcid, "Doe"), ", Jane (Q) “Dr. J. Doe” (", field("REF u", "UX"), ")")
    place = item("Zoology < Uni X (", bookmark("u", "UX"), ") - Davis, CA, USA")
    blocks = TITLE, section("AUTHORS", author), section("Affiliations", place)
    [person] = read_ds3(tmp_path, *blocks).article["author"]
    [unit] = person.pop("affiliation")
    assert person == {
        "@type": "Person",
        "name": "Dr. J. Doe",
        "familyName": "Doe",
        "givenName": "Jane",
        "additionalName": "Q",
        "sameAs": [orcid],
        "roleName": "author",
    }
    assert (unit["name"], unit["parentOrganization"]["alternateName"]) == ("Zoology", "UX")
    assert list(unit["location"]["address"].values()) == ["PostalAddress", "Davis", "CA", "USA"]


def test_a_broken_cross_reference_keeps_its_text_and_warns(tmp_path):
    author = item('"Jane Doe" (', field("REF gone", "UX"), ")")
    manuscript = read_ds3(tmp_path, TITLE, section("Authors", author))
    assert manuscript.article["author"][0]["affiliation"][0]["name"] == "UX"
    assert warned(manuscript) == ["Unknown cross-reference"]


def test_author_notes_are_contact_details_or_contributions(tmp_path):
    notes = [
        paragraph("Email: ", link("mailto:j@example.com", "Jane"), " (work). Fax: 555 0100."),
        paragraph("Contribution: counted bats."),
    ]
    first = item("“Jane Doe”", note_call(1), bookmark("n", note_call(2)))
    second = item("“Al Roe”", field(r"NOTEREF n \f", "2"))
    blocks = TITLE, section("Authors", first, second)
    jane, al = read_ds3(tmp_path, *blocks, footnotes=notes).article["author"]
    email, fax = jane["contactPoint"]
    assert (email["email"], email["description"]) == ("j@example.com", "work")
    assert fax["faxNumber"] == "555 0100"
    assert jane["roleContactPointNoteIdentifier"] == "1"
    assert al["roleAction"] == jane["roleAction"]
    assert al["roleAction"][0]["description"] == "Contribution: counted bats."


def test_prose_in_a_list_section_warns_and_stops_the_scan(tmp_path):
    blocks = section("Keywords", paragraph("bats")), section("License", paragraph("MIT"))
    manuscript = read_ds3(tmp_path, TITLE, *blocks)
    assert manuscript.article == {"name": "On bats"}
    assert warned(manuscript) == ["Front matter is not a list"]


def test_summaries_keywords_and_copyright(tmp_path):
    article = read_ds3(
        tmp_path,
        TITLE,
        section("Impact Statement", paragraph("It matters.")),
        section("Structured Abstract", heading(3, "Aim"), paragraph("To count.")),
        section("Description", paragraph("A count.")),
        section("Keywords", item("bats."), item(link("https://example.com/z", "Zoology"))),
        section("Copyright", paragraph("Copr. 2019 “Jane Doe” and Acme. All rights reserved.")),
    ).article
    assert (article["abstract"], article["description"]) == ("Aim\n\nTo count.", "A count.")
    kinds = [summary["@type"] for summary in article["detailedDescription"]]
    assert kinds == ["WPImpactStatement", "WPAbstract"]
    assert (article["keywords"], article["about"][0]["url"]) == (["bats"], "https://example.com/z")
    assert article["copyrightYear"] == 2019
    holders = [(holder["@type"], holder["name"]) for holder in article["copyrightHolder"]]
    assert holders == [("Person", "Jane Doe"), ("Organization", "Acme")]


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("CC BY-NC.", "spdx:CC-BY-NC-4.0"),
        ("CC0", "spdx:CC0-1.0"),
        ("MIT; apache-2.0", "spdx:Apache-2.0"),
        ("https://example.com/terms", "https://example.com/terms"),
        ("Ask us", None),
    ],
)
def test_licenses(tmp_path, written, expected):
    manuscript = read_ds3(tmp_path, TITLE, section("License", paragraph(written)))
    assert manuscript.article.get("license") == expected
    assert warned(manuscript) == ([] if expected else ["Unknown license"])


def test_back_matter_is_typed_up_to_the_first_other_section(tmp_path):
    names = "Funding", "Results", "Disclosure", "References"
    body = read_ds3(tmp_path, TITLE, *(section(name, paragraph("…")) for name in names)).body
    types = [each.get("data-section-type") for each in body.iter("h2")]
    assert types == [None, None, "WPDisclosure", "WPReferenceList"]


def test_only_whole_words_become_abbreviations(tmp_path):
    text = "PCR", " or ", run("PCR", italic=True), "-based qPCR, a/PCR, PCR.org (PCR), PCR too"
    body = read_ds3(
        tmp_path,
        TITLE,
        section("Acronyms", item("PCR: Polymerase <chain> reaction")),
        section("Methods", paragraph(*text), paragraph("run PCR now", style="BlockCode")),
    ).body
    uses = list(body.iter("abbr"))
    assert [use.tail for use in uses] == [" or ", "), ", " too"]
    assert uses[0].get("title") == "Polymerase <chain> reaction"
    assert text_of(uses[0].getparent()) == "PCR or PCR-based qPCR, a/PCR, PCR.org (PCR), PCR too"
