"""Builds small DOCX files from WordprocessingML snippets."""

import zipfile
from xml.sax.saxutils import escape, quoteattr

BASE = "http://schemas.openxmlformats.org"
NAMESPACES = " ".join(
    f'xmlns:{prefix}="{uri}"'
    for prefix, uri in {
        "w": f"{BASE}/wordprocessingml/2006/main",
        "m": f"{BASE}/officeDocument/2006/math",
        "r": f"{BASE}/officeDocument/2006/relationships",
        "a": f"{BASE}/drawingml/2006/main",
        "wp": f"{BASE}/drawingml/2006/wordprocessingDrawing",
        "pic": f"{BASE}/drawingml/2006/picture",
        "mc": f"{BASE}/markup-compatibility/2006",
        "v": "urn:schemas-microsoft-com:vml",
    }.items()
)
CONTENT_TYPES = f"""<Types xmlns="{BASE}/package/2006/content-types">
<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>
<Default Extension="xml" ContentType="application/xml"/>
<Override PartName="/word/document.xml" ContentType=
"application/vnd.openxmlformats-officedocument.wordprocessingml.document.main+xml"/></Types>"""
BULLETS, NUMBERS = 1, 2
NUMBERING = "".join(
    f'<w:abstractNum w:abstractNumId="{key}">'
    + "".join(
        f'<w:lvl w:ilvl="{depth}"><w:start w:val="1"/><w:numFmt w:val="{style}"/>'
        f'<w:lvlText w:val="%{depth + 1}."/></w:lvl>'
        for depth in range(3)
    )
    + f'</w:abstractNum><w:num w:numId="{key}"><w:abstractNumId w:val="{key}"/></w:num>'
    for key, style in ((BULLETS, "bullet"), (NUMBERS, "decimal"))
)


def run(text, *, bold=False, italic=False, sup=False, size=None, style=None):
    settings = (
        (f'<w:rStyle w:val="{style}"/>' if style else "")
        + "<w:b/>" * bold
        + "<w:i/>" * italic
        + (f'<w:sz w:val="{int(size * 2)}"/>' if size else "")
        + '<w:vertAlign w:val="superscript"/>' * sup
    )
    return f'<w:r><w:rPr>{settings}</w:rPr><w:t xml:space="preserve">{escape(text)}</w:t></w:r>'


def _inline(content):
    """A piece that opens with `<w:` or `<m:` is a snippet, and any other is text."""
    return "".join(each if each.startswith(("<w:", "<m:")) else run(each) for each in content)


def paragraph(*content, style=None, align=None, keep_next=False, properties=""):
    settings = (
        (f'<w:pStyle w:val="{style}"/>' if style else "")
        + "<w:keepNext/>" * keep_next
        + properties
        + (f'<w:jc w:val="{align}"/>' if align else "")
    )
    return f"<w:p><w:pPr>{settings}</w:pPr>{_inline(content)}</w:p>"


def heading(level, *content):
    return paragraph(*content, style=f"Heading{level}")


def item(*content, depth=0, list_id=BULLETS):
    numbered = f'<w:numPr><w:ilvl w:val="{depth}"/><w:numId w:val="{list_id}"/></w:numPr>'
    return paragraph(*content, properties=numbered)


def field_mark(kind, inside=""):
    return f'<w:r><w:fldChar w:fldCharType="{kind}">{inside}</w:fldChar></w:r>'


def field_start(instruction):
    code = f'<w:r><w:instrText xml:space="preserve">{escape(instruction)}</w:instrText></w:r>'
    return field_mark("begin") + code + field_mark("separate")


def field(instruction, *shown):
    return field_start(instruction) + _inline(shown) + field_mark("end")


def link(address, *shown):
    return field(f'HYPERLINK "{address}"', *shown)


def bookmark(name, *content):
    start = f'<w:bookmarkStart w:id="0" w:name={quoteattr(name)}/>'
    return f'{start}{_inline(content)}<w:bookmarkEnd w:id="0"/>'


def note_call(number, kind="footnote"):
    return f'<w:r><w:{kind}Reference w:id="{number}"/></w:r>'


def cell(*blocks, properties=""):
    content = "".join(each if each.startswith("<w:") else paragraph(each) for each in blocks)
    return f"<w:tc><w:tcPr>{properties}</w:tcPr>{content or paragraph()}</w:tc>"


def table(*rows, properties=""):
    """Each row is a list of texts or of `cell`s."""
    cells = ("".join(c if c.startswith("<w:tc>") else cell(c) for c in row) for row in rows)
    content = "".join(f"<w:tr>{row}</w:tr>" for row in cells)
    return f"<w:tbl><w:tblPr>{properties}</w:tblPr>{content}</w:tbl>"


def picture(relationship, how="embed"):
    return (
        '<w:r><w:drawing><wp:inline><wp:extent cx="952500" cy="952500"/>'
        '<wp:docPr id="1" name="Picture" descr="A picture"/><a:graphic>'
        f'<a:graphicData uri="{BASE}/drawingml/2006/picture"><pic:pic><pic:blipFill>'
        f'<a:blip r:{how}="{relationship}"/></pic:blipFill></pic:pic>'
        "</a:graphicData></a:graphic></wp:inline></w:drawing></w:r>"
    )


def text_box(*blocks):
    """Written twice, as Word does."""
    box = f"<w:txbxContent>{''.join(blocks)}</w:txbxContent>"
    return (
        f'<w:r><mc:AlternateContent><mc:Choice Requires="wps"><w:drawing>{box}</w:drawing>'
        f"</mc:Choice><mc:Fallback><w:pict><v:shape><v:textbox>{box}</v:textbox></v:shape>"
        "</w:pict></mc:Fallback></mc:AlternateContent></w:r>"
    )


def part(root, content):
    return f"<w:{root} {NAMESPACES}>{content}</w:{root}>"


def _relationships(targets):
    entries = "".join(
        f'<Relationship Id="{key}" Type="{BASE}/officeDocument/2006/relationships/{kind}" '
        f"Target={quoteattr(target)}" + ' TargetMode="External"' * (":" in target) + "/>"
        for key, (kind, target) in targets.items()
    )
    return f'<Relationships xmlns="{BASE}/package/2006/relationships">{entries}</Relationships>'


def make_docx(path, *blocks, styles="", footnotes=(), endnotes=(), relationships=None, parts=None):
    """Notes are snippets of blocks, numbered from 1. `relationships` is {id: (kind, target)}."""
    files = {
        "[Content_Types].xml": CONTENT_TYPES,
        "_rels/.rels": _relationships({"main": ("officeDocument", "word/document.xml")}),
        "word/document.xml": part("document", f"<w:body>{''.join(blocks)}</w:body>"),
        "word/_rels/document.xml.rels": _relationships(relationships or {}),
        "word/styles.xml": part("styles", styles),
        "word/numbering.xml": part("numbering", NUMBERING),
    }
    for kind, notes in (("footnote", footnotes), ("endnote", endnotes)):
        content = (f'<w:{kind} w:id="{n}">{note}</w:{kind}>' for n, note in enumerate(notes, 1))
        files[f"word/{kind}s.xml"] = part(f"{kind}s", "".join(content))
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in (files | (parts or {})).items():
            archive.writestr(name, content)
    return path
