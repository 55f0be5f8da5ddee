"""What an author has hidden in Word is not published."""

import json

import pytest

from tests.workers.document.making import field, heading, item, paragraph, run

STYLES = "".join(
    f'<w:style w:type="{kind}" w:styleId="{name}"><w:rPr><w:vanish/></w:rPr></w:style>'
    for kind, name in (("character", "Aside"), ("paragraph", "Draft"))
)


def hidden(content="<w:t>private</w:t>", setting="<w:vanish/>"):
    return f"<w:r><w:rPr>{setting}</w:rPr>{content}</w:r>"


@pytest.mark.parametrize(
    "block",
    [
        paragraph(hidden()),
        paragraph(run("private", style="Aside")),
        paragraph("private", style="Draft"),
        heading(2, hidden()),
        item(hidden()),
        paragraph("<m:oMath><m:r><w:rPr><w:vanish/></w:rPr><m:t>private</m:t></m:r></m:oMath>"),
    ],
    ids=["run", "character style", "paragraph style", "heading", "list item", "equation"],
)
def test_hidden_text_is_left_out_with_a_warning(docx, process, block):
    done = process(docx(paragraph("Public."), block, styles=STYLES))
    assert done.page.text_content().strip() == "Public."
    assert "private" not in json.dumps(done.article)
    assert "HiddenText" in done.warnings


def test_a_note_whose_call_is_hidden_is_left_out(docx, process):
    call = hidden('<w:footnoteReference w:id="1"/>')
    done = process(docx(paragraph("Public.", call), footnotes=[paragraph("private")]))
    assert "private" not in done.path.read_text() + json.dumps(done.article)


def test_a_hidden_field_shows_nothing_of_its_code(docx, process):
    button = paragraph(field("MACROBUTTON NoMacro private"), style="Draft")
    done = process(docx(paragraph("Public."), button, styles=STYLES))
    assert done.page.text_content().strip() == "Public."


def test_text_that_overrides_a_hidden_style_is_shown(docx, process):
    shown = hidden("<w:t>Public.</w:t>", '<w:vanish w:val="0"/>')
    done = process(docx(paragraph(shown, style="Draft"), styles=STYLES))
    assert done.page.text_content().strip() == "Public."
    assert "HiddenText" not in done.warnings
