"""Helpers that the gateway's tests share."""

import json
import uuid
from pathlib import Path

TASKS = Path(__file__).with_name("tasks.py")
STREAM = {"Accept": "text/event-stream"}


def new_iri():
    return uuid.uuid4().urn


def problem(response, status):
    assert response.status_code == status, response.text
    assert response.headers["content-type"] == "application/problem+json"
    body = response.json()
    assert body["status"] == status and body["title"] and body["detail"]
    return body


def pointers(response):
    return sorted(fault["pointer"] for fault in problem(response, 422)["errors"])


def frames(lines):
    """Yield each block of a stream as a dict, with `data` parsed and comments left out."""
    fields = {}
    for line in lines:
        name, _, value = line.partition(": ")
        if name:
            fields[name] = json.loads(value) if name == "data" else value
        elif fields:
            yield fields
            fields = {}


def stored_frames(response):
    assert response.headers["content-type"].startswith("text/event-stream")
    return [frame for frame in frames(response.iter_lines()) if "id" in frame]


def statuses(events):
    return [each["data"]["actionStatus"] for each in events if each.get("event") == "status"]
