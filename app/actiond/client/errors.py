"""The exceptions that the clients raise."""

from collections.abc import Iterable

from actiond.model.errors import FieldError
from actiond.model.json.codec import Document


class ClientError(Exception):
    """A request did not succeed. `accepted` has what `submit_many` had stored before it."""

    accepted: tuple[Document, ...] = ()
    _in_doubt = False  # True if the service may have carried out the request.


class ServiceError(ClientError):
    """The service answered with a problem. `faults` point at what is wrong with an action."""

    def __init__(self, status: int, detail: str, faults: Iterable[FieldError] = ()) -> None:
        self.status, self.detail, self.faults = status, detail, list(faults)
        super().__init__(status, detail, self.faults)

    def __str__(self) -> str:
        return f"{self.detail} (HTTP {self.status})"


class ServiceUnreachable(ClientError):
    """The service gave no answer."""


class _Unfinished(Exception):
    def __init__(self, action: Document) -> None:
        super().__init__(action)
        self.action = action
        self.error: Document = action.get("error") or {}

    def _describe(self, outcome: str) -> str:
        cause = [str(self.error[key]) for key in ("name", "description") if self.error.get(key)]
        execution = self.action["execution"]
        return ": ".join([f"{execution['queue']} {execution['id']} {outcome}", *cause])


class ActionFailed(_Unfinished):
    """The `action` ended as Failed, for the reason in `error`."""

    def __str__(self) -> str:
        return self._describe("failed")


class ActionCanceled(_Unfinished):
    """The `action` ended as Canceled."""

    def __str__(self) -> str:
        return self._describe("was canceled")
