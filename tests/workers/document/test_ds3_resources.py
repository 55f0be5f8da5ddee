"""DS3 captions, their fields, and funding."""

from lxml.html import fragment_fromstring

from actiond_workers.document.ds3 import find_resources
from actiond_workers.document.manuscript import Manuscript, text_of
from tests.support.shared_data import SHARED_DATA, needs_shared_data
from tests.workers.document.ds3_reading import read_ds3, understand, warned
from tests.workers.document.making import (
    bookmark,
    cell,
    field,
    heading,
    item,
    link,
    paragraph,
    table,
    text_box,
)

PICTURE = '<p><img src="a.png"></p>'


def caption(label, *text, name=None, keep_next=False):
    opening = f"{label} ", field(f"SEQ {label}", "1")
    opening = [bookmark(name, *opening)] if name else opening
    return paragraph(*opening, ". ", *text, style="Caption", keep_next=keep_next)


def legend(label):
    return f'<p data-style="Caption" data-label="{label}">{label}. Bats.</p>'


def with_legends(*blocks):
    manuscript = Manuscript(fragment_fromstring("".join(blocks), "div"), {}, lambda _: [])
    find_resources(manuscript)
    return manuscript


def pictures_per_figure(manuscript):
    return [len(figure.findall(".//img")) for figure in manuscript.body.iter("figure")]


def test_a_caption_takes_what_precedes_unless_kept_with_the_next(tmp_path):
    for keep_next, expected in ((False, "before"), (True, "after")):
        middle = caption("Table", "Counts.", name="t", keep_next=keep_next)
        manuscript = read_ds3(tmp_path, table(["before"]), middle, table(["after"]))
        assert text_of(manuscript.body.find("figure/table")) == expected
        assert text_of(manuscript.body.find("figure/figcaption")) == "Table 1. Counts."
        [part] = manuscript.article["hasPart"]
        assert (part["alternateName"], part["caption"], part["url"]) == ("Table 1", "Counts.", "#t")


def test_a_caption_never_takes_a_neighbour_of_another_kind(tmp_path):
    manuscript = read_ds3(tmp_path, table(["3"]), caption("Figure", "Bats."))
    assert manuscript.body.find("figure/table") is None
    assert manuscript.article["hasPart"][0]["@type"] == "ImageObject"
    assert warned(manuscript) == ["Caption without content"]


def test_typed_legends_take_the_picture_beside_them():
    manuscript = with_legends(PICTURE, legend("Figure 1"), PICTURE, legend("Fig. 2"))
    assert pictures_per_figure(manuscript) == [1, 1]


def test_a_list_of_legends_takes_none_of_the_pictures_after_it():
    manuscript = with_legends(legend("Figure 1"), legend("Figure 2"), PICTURE, PICTURE)
    assert pictures_per_figure(manuscript) == [0, 0]
    assert [part["@type"] for part in manuscript.article["hasPart"]] == ["ImageObject"] * 2
    assert manuscript.warnings == []


def test_text_boxes_are_parts_with_or_without_a_caption(tmp_path):
    boxes = text_box(caption("Box", "Terms."), paragraph("Roost")), text_box(paragraph("Plain"))
    parts = read_ds3(tmp_path, *map(paragraph, boxes)).article["hasPart"]
    assert [(part["@type"], part.get("caption")) for part in parts] == [
        ("TextBox", "Terms."),
        ("TextBox", None),
    ]


def test_caption_fields_describe_the_resource(tmp_path):
    code, data = read_ds3(
        tmp_path,
        paragraph("count()", style="BlockCode"),
        caption(
            "Code",
            "Counting. Author: Doe, Jane “Jane Doe”. License: MIT. Programming Language: R. ",
            "Data from: ",
            field("REF d", "Dataset 1"),
            ". Reproduced from: Roe 1980 © 1980 Acme, with permission. Courtesy of: The Zoo.",
        ),
        paragraph(link("https://example.com/d.csv", "d.csv")),
        caption("Dataset", name="d"),
    ).article["hasPart"]
    assert (code["caption"], code["author"][0]["name"]) == ("Counting.", "Jane Doe")
    assert (code["license"], code["programmingLanguage"]) == ("spdx:MIT", "R")
    assert code["isBasedOn"] == [{"@type": "Dataset", "@id": "#d", "alternateName": "Dataset 1"}]
    [source] = code["exampleOfWork"]
    assert (source["name"], source["copyrightHolder"][0]["name"]) == ("Roe 1980", "Acme")
    assert source["potentialAction"]["@type"] == "AuthorizeAction"
    assert code["provider"][0]["name"] == "The Zoo"
    assert data["distribution"][0]["contentUrl"] == "https://example.com/d.csv"


def test_a_field_followed_by_prose_stays_in_the_caption(tmp_path):
    text = "Cases. Data from: WHO. Bars show means."
    manuscript = read_ds3(tmp_path, table(["3"]), caption("Table", text))
    assert manuscript.article["hasPart"][0]["caption"] == text
    assert warned(manuscript) == ["Caption field not understood"]


def test_each_grant_goes_to_its_targets(tmp_path):
    funder = cell("Bat Trust (BT)", properties='<w:vMerge w:val="restart"/>')
    merged = cell(properties="<w:vMerge/>")
    manuscript = read_ds3(
        tmp_path,
        heading(2, "Authors") + item("“Jane Doe”"),
        heading(2, "Results") + table(["3"]) + caption("Table", name="t"),
        heading(2, "Funding"),
        table(
            ["Funder", "Award", "Targets", "Notes"],
            [funder, "grant no. 12 “Night Flight (NF)”, for nets", "", "In part"],
            [merged, "34", cell(paragraph("The authors; ", field("REF t", "Table 1"))), ""],
            ["Acme", "", "our cat", ""],
        ),
    )
    article = manuscript.article
    first, second, _ = article["funding"]
    award = [first[key] for key in ("identifier", "name", "alternateName", "description")]
    assert award == ["12", "Night Flight", "NF", "for nets"]
    assert first["comment"]["text"] == "In part"
    assert [each["@type"] for each in second["fundedItem"]] == ["Person", "Table"]
    for target in (article, article["author"][0], article["hasPart"][0]):
        assert [each["name"] for each in target["funder"]] == ["Bat Trust"]
    assert article["hasPart"][0]["funding"][0]["identifier"] == "34"
    assert warned(manuscript) == ["Unknown funding target"]


def test_a_table_of_results_after_a_funding_statement_is_no_grant(tmp_path):
    blocks = heading(2, "Funding"), paragraph("None."), table(["Site", "a", "b", "c"])
    assert read_ds3(tmp_path, *blocks).article == {}


@needs_shared_data
def test_a_picture_grid_has_a_part_for_each_panel():
    path = SHARED_DATA / "media/documents/scipe-multi-figure.ds3.docx"
    figure = understand(path).article["hasPart"][0]
    panels = {panel["alternateName"]: panel["caption"] for panel in figure["hasPart"]}
    assert panels == {"A": "First part.", "B": "Second part.", "C": "Third part."}
    assert figure["hasPart"][2]["exampleOfWork"][0]["copyrightYear"] == 2005
