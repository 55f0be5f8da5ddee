"""Accepts admitted actions, all of a batch or none."""

from dataclasses import dataclass, field

from actiond.broker.ledger import Ledger
from actiond.model.files import BLOB_PATH, Blob
from actiond.model.problems import Fault, Invalid
from actiond.model.record import Record
from actiond.model.submission import Submission


@dataclass
class Sender:
    owner: str
    operator: bool  # may name the actions and files of any owner
    uploads: tuple[Blob, ...] = ()
    parent: str | None = None


@dataclass
class Accepted:
    record: Record
    duplicate: bool
    status: str | None = None  # as just announced


@dataclass
class Checked:
    """A batch that `Intake.accept` cannot refuse."""

    sender: Sender
    submissions: list[Submission]
    stored: dict[str, Record] = field(default_factory=dict)  # by @id


class Intake:
    def __init__(self, ledger: Ledger) -> None:
        self.ledger = ledger
        self._store = ledger.store

    def check(self, sender: Sender, submissions: list[Submission], places: list[str]) -> Checked:
        """Changes nothing. `places` has the JSON Pointer of each submission."""
        checked = Checked(sender, submissions)
        digests: dict[str, str] = {}
        faults: list[Fault] = []
        for submission, place in zip(submissions, places, strict=True):
            for record, digest in self._store.actions.named(submission.iri):
                if record.owner == sender.owner:
                    checked.stored[submission.iri] = record
                    digests[submission.iri] = digest
            if digests.setdefault(submission.iri, submission.digest) != submission.digest:
                detail = "an action with other content has this @id: resend it as it was, or use "
                faults.append(Fault(f"{place}/@id", detail + "a new @id"))
            elif submission.iri not in checked.stored:
                faults += [
                    Fault(place + fault.pointer, fault.detail)
                    for fault in self._faults(sender, submission)
                ]
        if faults:
            raise Invalid(*faults)
        return checked

    def _faults(self, sender: Sender, submission: Submission) -> list[Fault]:
        faults = [
            Fault("", f"no file is stored at {BLOB_PATH}{blob_id}: upload it with POST /blobs")
            for blob_id in submission.blobs
            if not any(blob.id == blob_id for blob in sender.uploads)
            and not self._store.files.get(blob_id, None if sender.operator else sender.owner)
        ]
        if submission.queue not in self.ledger.queues.by_name:
            faults.append(Fault("/@type", f"the queue {submission.queue} has just been removed"))
        return faults

    def accept(self, checked: Checked) -> list[Accepted]:
        accepted = []
        for submission in checked.submissions:
            if record := checked.stored.get(submission.iri):
                # Its own id means that the gateway resent it, and the client has not yet heard.
                accepted.append(Accepted(record, duplicate=record.id != submission.id))
            else:
                record = checked.stored[submission.iri] = self.add(checked.sender, submission)
                accepted.append(Accepted(record, False, self.ledger.announce(record)))
        return accepted

    def add(self, sender: Sender, submission: Submission) -> Record:
        store, now = self._store, self.ledger.clock.now
        store.last_seq += 1
        record = Record(
            store.last_seq,
            submission.id,
            submission.iri,
            submission.queue,
            submission.digest,
            submitted_at=now,
            phase="ready",
            ready_at=now,
            owner=sender.owner,
            type=submission.type,
            agent=submission.agent,
            parent=sender.parent,
            has_start_time=submission.has_start_time,
            has_end_time=submission.has_end_time,
            dispatch=submission.dispatch,
            key=submission.key,
        )
        for blob in sender.uploads:
            store.files.add(blob, sender.owner, now)
        for blob_id in submission.blobs:
            store.files.use(blob_id, record.seq)
        self.ledger.add(record, submission.body)
        return record
