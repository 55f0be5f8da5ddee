"""Who a request comes from, and what of an action they are shown."""

import json
from typing import Literal, NamedTuple, TypeAlias

from actiond.model.jsontext import dumps

Audience: TypeAlias = Literal["operator", "client", "token"]


class Principal(NamedTuple):
    owner: str = ""
    operator: bool = True
    key: str = ""  # the digest of its key, or of the key that its token came from
    action: str | None = None  # with a token: the one action that it reaches

    @property
    def audience(self) -> Audience:
        return "operator" if self.operator else "token" if self.action else "client"


OPERATOR = Principal()
_PRIVATE = ('"error":{', '"callback":', '"cancelRefused":')


def redacted(document: str, audience: Audience) -> str:
    """Tracebacks are for operators. A browser sees only what a handler meant people to read."""
    if audience == "operator" or not any(mark in document for mark in _PRIVATE):
        return document
    action = json.loads(document)
    if error := action.get("error"):
        error.pop("stack", None)
        if audience == "token" and error.get("name") != "Abort":
            action["error"] = {"@type": "Error"}
    if audience == "token":  # the back end's address, which may hold a secret
        action.get("dispatch", {}).pop("callback", None)
        action["execution"].pop("callback", None)
        if "cancelRefused" in action["execution"]:  # the text of any exception
            action["execution"]["cancelRefused"] = "its handler refused"
    return dumps(action)
