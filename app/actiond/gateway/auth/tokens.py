"""Action tokens: `<action>.<expiry>.<key>.<signature>`, which any gateway checks by itself."""

import hmac
from collections.abc import Iterable

from actiond.gateway.auth.principal import Principal
from actiond.model.errors import RequestError

LIFETIME_SECONDS = 86400


class Tokens:
    """Each key signs with a secret of its own, so its tokens end when it is revoked."""

    def __init__(self, service_secret: str, callers: Iterable[Principal]) -> None:
        self._signers: dict[str, tuple[str, bytes]] = {}  # by key: its label and secret
        self._by_label: dict[str, Principal] = {}
        for caller in callers:
            derived = hmac.digest(service_secret.encode(), caller.key.encode(), "sha512")
            label = derived[32:38].hex()
            self._signers[caller.key] = (label, derived[:32])
            self._by_label[label] = caller

    def issue(self, caller: Principal, action: str, now: float) -> str | None:
        if caller.key not in self._signers:
            return None
        label, secret = self._signers[caller.key]
        claim = f"{action}.{int(now) + LIFETIME_SECONDS}.{label}"
        return f"{claim}.{_signature(secret, claim)}"

    def bearer_of(self, token: str, now: float) -> Principal:
        claim, _, signature = token.rpartition(".")
        caller = self._by_label.get(claim.rpartition(".")[2])
        if not (
            caller
            and token.isascii()
            and hmac.compare_digest(signature, _signature(self._signers[caller.key][1], claim))
        ):
            raise RequestError(401, "this token is not valid, or its key has been revoked")
        action, expiry, _ = claim.split(".")
        if now >= int(expiry):
            raise RequestError(
                401, "this token has expired: read the action with its key for a new one"
            )
        return Principal(caller.owner, operator=False, key=caller.key, action=action)


def _signature(secret: bytes, claim: str) -> str:
    return hmac.digest(secret, claim.encode(), "sha256")[:16].hex()
