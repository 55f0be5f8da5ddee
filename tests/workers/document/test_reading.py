import base64
import re

import pytest
from lxml import html

from actiond_workers.document.reading import read_docx
from tests.workers.document import making as m


@pytest.fixture
def read(docx):
    """The body's HTML, without how its paragraphs looked."""

    def read(*blocks, **parts):
        body = read_docx(docx(*blocks, **parts)).body
        text = "".join(html.tostring(block, encoding="unicode") for block in body)
        return re.sub(r' data-(style|style-name|size|align|caps|bold)="[^"]*"', "", text)

    return read


def test_tracked_changes_are_accepted(read):
    joined = m.paragraph("one ", properties="<w:rPr><w:del/></w:rPr>")
    edits = f"<w:ins>{m.run('new')}</w:ins><w:del>{m.run('old')}</w:del>"
    moved = f"<w:moveFrom>{m.run('there')}</w:moveFrom><w:moveTo>{m.run(' here')}</w:moveTo>"
    assert read(joined, m.paragraph(edits, moved)) == "<p>one new here</p>"


def test_a_field_over_two_paragraphs_has_a_span_in_each(read):
    first = m.paragraph(m.field_start("ADDIN LIST"), "a", m.run("b", bold=True))
    assert read(first, m.paragraph("c", m.field_mark("end"), "d")) == (
        '<p><span data-field="ADDIN LIST">a<strong>b</strong></span></p>'
        '<p><span data-field="ADDIN LIST">c</span>d</p>'
    )


def test_data_in_a_nested_field_goes_to_the_outer_one(read):
    data = f"<w:fldData>{base64.b64encode(b'records' + bytes(1)).decode()}</w:fldData>"
    code = "<w:r><w:instrText>ADDIN EN.CITE</w:instrText></w:r>"
    inner = m.field_mark("begin", data) + m.field_mark("end")
    marks = m.field_mark("begin") + code + inner + m.field_mark("separate")
    assert read(m.paragraph(marks, "[1]", m.field_mark("end"))) == (
        '<p><span data-field="ADDIN EN.CITE" data-field-data="records">[1]</span></p>'
    )


def test_a_field_that_never_closes_loses_no_text(read):
    assert read(m.paragraph(m.field_mark("begin"), "a"), m.paragraph("b")) == "<p>a</p><p>b</p>"


def test_a_text_box_comes_once_after_its_paragraph(read):
    anchor = m.paragraph("before", m.text_box(m.paragraph("boxed")), " after")
    assert read(anchor) == "<p>before after</p><aside><p>boxed</p></aside>"


def test_content_controls_are_opened(read):
    assert read(f"<w:sdt><w:sdtContent>{m.paragraph('in')}</w:sdtContent></w:sdt>") == "<p>in</p>"


def test_formatting_is_resolved_through_styles(docx):
    styles = (
        '<w:style w:styleId="A"><w:pPr><w:jc w:val="center"/></w:pPr><w:rPr><w:b/></w:rPr>'
        '</w:style><w:style w:styleId="B"><w:name w:val="Big"/><w:basedOn w:val="A"/>'
        '<w:rPr><w:sz w:val="36"/></w:rPr></w:style>'
    )
    block = m.paragraph("Long title", m.run("1", size=8), style="B")
    assert dict(read_docx(docx(block, styles=styles)).body[0].attrib) == {
        "data-style": "B",
        "data-style-name": "Big",
        "data-size": "18",
        "data-align": "center",
        "data-bold": "true",
    }


def test_a_list_nests_and_counts_on_after_a_paragraph(read):
    one, two = (m.item(text, list_id=m.NUMBERS) for text in "ac")
    assert read(one, m.item("b", depth=1), m.paragraph("gap"), two) == (
        '<ol><li data-number="1.">a<ul><li>b</li></ul></li></ol>'
        '<p>gap</p><ol><li data-number="2.">c</li></ol>'
    )


def test_a_table_has_merged_cells_a_header_and_a_footer(read):
    rows = (
        [m.cell("h", properties='<w:gridSpan w:val="2"/>')],
        [m.cell("a", properties='<w:vMerge w:val="restart"/>'), "b"],
        [m.cell("kept", properties="<w:vMerge/>"), "c"],
        [m.cell("f", properties='<w:tcBorders><w:top w:val="double"/></w:tcBorders>'), "g"],
    )
    table = read(m.table(*rows, properties='<w:tblLook w:val="04A0"/>'))
    assert re.sub("</?p>", "", table) == (
        '<table><thead><tr><th colspan="2">h</th></tr></thead>'
        '<tbody><tr><td rowspan="2">akept</td><td>b</td></tr><tr><td>c</td></tr></tbody>'
        "<tfoot><tr><td>f</td><td>g</td></tr></tfoot></table>"
    )


def test_code_and_quotations_merge(read):
    code = [m.paragraph(line, style="BlockCode") for line in ("if a:", "", "  b")]
    quote = [m.paragraph(line, style="Quote") for line in ("Words", "— Ada")]
    assert read(*code, *quote) == (
        "<pre>if a:\n\n  b</pre>"
        '<blockquote><p>Words</p><p class="attribution">— Ada</p></blockquote>'
    )


def test_symbol_fonts_become_unicode(read):
    assert read(m.paragraph('<w:r><w:sym w:font="Symbol" w:char="F062"/></w:r>')) == "<p>β</p>"


def part(name, text):
    return f"<m:{name}><m:r><m:t>{text}</m:t></m:r></m:{name}>"


@pytest.mark.parametrize(
    ("omml", "mathml"),
    [
        (
            f"<m:f>{part('num', '1.5')}{part('den', 'x')}</m:f>",
            "<mfrac><mn>1.5</mn><mi>x</mi></mfrac>",
        ),
        (f"<m:rad><m:deg/>{part('e', 'x')}</m:rad>", "<msqrt><mi>x</mi></msqrt>"),
        (
            f"<m:rad>{part('deg', '3')}{part('e', 'x')}</m:rad>",
            "<mroot><mi>x</mi><mn>3</mn></mroot>",
        ),
        (
            f"<m:nary>{part('sub', '0')}<m:sup/>{part('e', 'x')}</m:nary>",
            '<msub><mo largeop="true">∫</mo><mn>0</mn></msub><mi>x</mi>',
        ),
        (
            f"<m:d>{part('e', 'a')}{part('e', 'b')}</m:d>",
            "<mo>(</mo><mi>a</mi><mo>|</mo><mi>b</mi><mo>)</mo>",
        ),
        (
            '<m:r><m:rPr><m:scr m:val="double-struck"/></m:rPr><m:t>R</m:t></m:r>',
            "<mi>\N{DOUBLE-STRUCK CAPITAL R}</mi>",
        ),
    ],
)
def test_equations_become_mathml(read, omml, mathml):
    found = read(m.paragraph(f"<m:oMath>{omml}</m:oMath>"))
    assert re.sub("</?mrow>", "", found) == f"<p><math>{mathml}</math></p>"
