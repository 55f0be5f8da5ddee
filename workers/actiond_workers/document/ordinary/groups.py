"""Tell a group that signs as an author from a department, which is named in the same way."""

import re

from .marks import CLOSE, OPEN

GROUP_SIGN = "\ue002"  # This character stands in a line where a group was named.
_ONLY_AUTHORS = (
    r"Consortium|Collaboration|Collaborators|Investigators"
    r"|(?:Study|Trial|Working|Writing|Collaborative) Group"
)
_ALSO_PLACES = r"Group|Team|Network|Initiative|Committee|Collaborative"
_WORD = r"[A-Z\d][\w'\u2019/+\u2010-\u2013-]{0,30}"
_GROUP = re.compile(
    rf"(?:^|[,;&]|(?<={CLOSE})| (?=and |for |on behalf )) ?(?:and )?"
    r"(?:(?P<lead>(?:[Ff]or |[Oo]n behalf of )?the |[Oo]n behalf of )|(?P<article>The ))?"
    # Without "the", an "and" may as well end a person's name.
    rf"(?P<name>(?:{_WORD} (?:(?:of|on|in|(?(lead)and|(?(article)and|of))) )?){{1,10}}"
    rf"(?:{_ONLY_AUTHORS}|(?(lead)(?:{_ALSO_PLACES})|(?!))))"
    rf"(?: \([\w-]{{2,20}}\))?(?= ?(?:$|[,;.*†‡{OPEN}])| and )"
)


def without_groups(line: str) -> tuple[str, list[str]]:
    """Return the line with `GROUP_SIGN` in place of each group, and the groups' names."""
    names = [group["name"] for group in _GROUP.finditer(line)]
    return _GROUP.sub(f",{GROUP_SIGN}", line), names


def opens_as_group(line: str) -> bool:
    """Under a line of names, a bare `Genomics Consortium` may be where they work."""
    return bool(re.match(r"(?i)(?:and|for|on behalf of|the) ", line))
