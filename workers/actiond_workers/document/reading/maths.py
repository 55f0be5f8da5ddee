"""Word's equations (OMML) as the MathML that browsers draw."""

import re
import unicodedata
from collections.abc import Callable

from lxml.etree import _Element
from lxml.html import HtmlElement
from lxml.html.builder import E

from actiond_workers.document.reading.ooxml import M, W, is_on, name_of, value

_TOKEN = re.compile(r"\d+(?:\.\d+)?|\s+|.", re.DOTALL)
_WORD_TOKEN = re.compile(r"[^\W\d_]+|" + _TOKEN.pattern, re.DOTALL)
_INTEGRALS = "∫∬∭∮∯∰∱∲∳"
# Word stores combining accents, and MathML wants the ones that stand alone.
_ACCENTS = dict(
    zip(
        "\u0300\u0301\u0302\u0303\u0304\u0305\u0306\u0307\u0308\u030c\u20d6\u20d7",
        "`\u00b4^~¯¯˘˙¨ˇ←→",
        strict=True,
    )
)
_WEIGHTS = {"b": "BOLD", "bi": "BOLD ITALIC"}


def to_mathml(equation: _Element) -> HtmlElement:
    math = E.math(*_sequence(equation))
    parent = equation.getparent()
    if parent is not None and parent.tag == M + "oMathPara":
        math.set("display", "block")
    return math


def _sequence(parent: _Element) -> list[HtmlElement]:
    nodes = []
    for child in parent:
        name = name_of(child)
        if name == "r":
            nodes += _tokens(child)
        elif name in _STRUCTURES:
            nodes.append(_STRUCTURES[name](child))
        elif not name.endswith("Pr"):
            nodes += _sequence(child)
    return nodes


def _part(parent: _Element, name: str) -> HtmlElement:
    found = parent.find(M + name)
    return E.mrow(*([] if found is None else _sequence(found)))


def _setting(parent: _Element, name: str, default: str = "") -> str:
    found = value(parent, f"m:{name_of(parent)}Pr/m:{name}")
    return default if found is None else found


def _flag(parent: _Element, name: str) -> bool:
    return is_on(_setting(parent, name, "off"))


def _tokens(run: _Element) -> list[HtmlElement]:
    text = "".join(each.text or "" for each in run.iter(M + "t", W + "t"))
    if run.tag == W + "r" or _flag(run, "nor"):
        return [E.mtext(text.replace(" ", "\u00a0"))] if text else []
    style, script = _setting(run, "sty", "i"), _setting(run, "scr", "roman")
    if list(run.iterancestors(M + "eqArr")):
        text = text.replace("&", "")  # An ampersand only marks where rows align.
    tokens = []
    for token in (_WORD_TOKEN if style == "p" else _TOKEN).findall(text):
        if token.isspace():
            tokens.append(E.mtext("\u00a0"))
        elif token[0].isdigit():
            tokens.append(E.mn(token))
        elif token.isalpha() or token in "∞∅":
            upright = {"mathvariant": "normal"} if style in ("p", "b") else {}
            letters = "".join(_styled(letter, style, script) for letter in token)
            tokens.append(E.mi(letters, upright))
        else:
            # Brackets that grow are a structure of their own.
            tokens.append(E.mo(token.replace("-", "\u2212"), stretchy="false"))
    return tokens


def _styled(letter: str, style: str, script: str) -> str:
    """Browsers ignore `mathvariant="bold"` and the like, so the letter itself must change."""
    alphabet = _WEIGHTS.get(style) if script == "roman" else script.upper()
    if not alphabet:
        return letter
    name = re.sub("LATIN |GREEK |LETTER ", "", unicodedata.name(letter, ""))
    older = alphabet.replace("FRAKTUR", "BLACK-LETTER")
    for candidate in (f"MATHEMATICAL {alphabet} {name}", f"{older} {name}"):
        try:
            return unicodedata.lookup(candidate)
        except KeyError:
            continue
    return letter


def _of(tag: str, *parts: str) -> Callable[[_Element], HtmlElement]:
    return lambda source: E(tag, *(_part(source, part) for part in parts))


def _fraction(source: _Element) -> HtmlElement:
    kind, above, below = _setting(source, "type"), _part(source, "num"), _part(source, "den")
    if kind in ("lin", "skw"):
        return E.mrow(above, E.mo("/"), below)
    return E.mfrac(above, below, {"linethickness": "0"} if kind == "noBar" else {})


def _radical(source: _Element) -> HtmlElement:
    base, degree = _part(source, "e"), _part(source, "deg")
    return E.mroot(base, degree) if len(degree) else E.msqrt(base)


def _large_operator(source: _Element) -> HtmlElement:
    sign = _setting(source, "chr", "∫")
    beside = _setting(source, "limLoc", "subSup" if sign in _INTEGRALS else "undOvr") == "subSup"
    low, high = _part(source, "sub"), _part(source, "sup")
    names = ("sub", "sup") if beside else ("under", "over")
    limits = {name: limit for name, limit in zip(names, (low, high), strict=True) if len(limit)}
    operator = E.mo(sign, largeop="true")
    if limits:
        operator = E("m" + "".join(limits), operator, *limits.values())
    return E.mrow(operator, _part(source, "e"))


def _delimited(source: _Element) -> HtmlElement:
    row = E.mrow(E.mo(_setting(source, "begChr", "(")))
    for index, item in enumerate(source.findall(M + "e")):
        if index:
            row.append(E.mo(_setting(source, "sepChr", "|")))
        row.append(E.mrow(*_sequence(item)))
    row.append(E.mo(_setting(source, "endChr", ")")))
    return row


def _table(rows: list[list[_Element]]) -> HtmlElement:
    cells = ([E.mtd(*_sequence(cell)) for cell in row] for row in rows)
    return E.mtable(*(E.mtr(*row) for row in cells))


def _marked(source: _Element, mark: str, position: str) -> HtmlElement:
    sign, base = E.mo(_ACCENTS.get(mark, mark), stretchy="true"), _part(source, "e")
    if position == "top":
        return E.mover(base, sign, accent="true")
    return E.munder(base, sign, accentunder="true")


def _prescripts(source: _Element) -> HtmlElement:
    scripts = _part(source, "sub"), _part(source, "sup")
    return E.mmultiscripts(_part(source, "e"), E.mprescripts(), *scripts)


def _function(source: _Element) -> HtmlElement:
    gap = E.mspace(width="0.17em")
    return E.mrow(_part(source, "fName"), gap, _part(source, "e"))


def _phantom(source: _Element) -> HtmlElement:
    return E("mrow" if is_on(_setting(source, "show")) else "mphantom", _part(source, "e"))


_STRUCTURES: dict[str, Callable[[_Element], HtmlElement]] = {
    "sSub": _of("msub", "e", "sub"),
    "sSup": _of("msup", "e", "sup"),
    "sSubSup": _of("msubsup", "e", "sub", "sup"),
    "limLow": _of("munder", "e", "lim"),
    "limUpp": _of("mover", "e", "lim"),
    "sPre": _prescripts,
    "f": _fraction,
    "rad": _radical,
    "nary": _large_operator,
    "d": _delimited,
    "func": _function,
    "phant": _phantom,
    "borderBox": lambda box: E.mrow(_part(box, "e"), {"class": "boxed"}),
    "m": lambda matrix: _table([row.findall(M + "e") for row in matrix.findall(M + "mr")]),
    "eqArr": lambda array: _table([[row] for row in array.findall(M + "e")]),
    "acc": lambda accent: _marked(accent, _setting(accent, "chr", "^"), "top"),
    "bar": lambda bar: _marked(bar, "‾", _setting(bar, "pos")),
    "groupChr": lambda group: _marked(group, _setting(group, "chr", "⏟"), _setting(group, "pos")),
}
