"""Issues and verifies access tokens, each of which gives access to one action.

A token is `<action>.<expiry>.<API key label>.<signature>`, so any gateway can verify it alone.
"""

import hmac
from collections.abc import Iterable

from actiond.gateway.auth.principal import Principal
from actiond.model.errors import RequestError

LIFETIME_SECONDS = 86400


class Tokens:
    """Each API key has its own signing secret, so revoking the key also revokes its tokens."""

    def __init__(self, service_secret: str, principals: Iterable[Principal]) -> None:
        self._signers: dict[str, tuple[str, bytes]] = {}  # API key digest -> label, secret
        self._by_label: dict[str, Principal] = {}
        for principal in principals:
            derived = hmac.digest(service_secret.encode(), principal.key.encode(), "sha512")
            label = derived[32:38].hex()
            self._signers[principal.key] = (label, derived[:32])
            self._by_label[label] = principal

    def issue(self, principal: Principal, action: str, now: float) -> str | None:
        if principal.key not in self._signers:
            return None
        label, secret = self._signers[principal.key]
        claim = f"{action}.{int(now) + LIFETIME_SECONDS}.{label}"
        return f"{claim}.{_signature(secret, claim)}"

    def verify(self, token: str, now: float) -> Principal:
        claim, _, signature = token.rpartition(".")
        principal = self._by_label.get(claim.rpartition(".")[2])
        if not (
            principal
            and token.isascii()
            and hmac.compare_digest(signature, _signature(self._signers[principal.key][1], claim))
        ):
            raise RequestError(401, "this token is not valid, or its key has been revoked")
        action, expiry, _ = claim.split(".")
        if now >= int(expiry):
            raise RequestError(
                401, "this token has expired: read the action with its key for a new one"
            )
        return Principal(principal.owner, operator=False, key=principal.key, action=action)


def _signature(secret: bytes, claim: str) -> str:
    return hmac.digest(secret, claim.encode(), "sha256")[:16].hex()
