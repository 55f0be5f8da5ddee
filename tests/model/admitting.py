"""Short ways to define a type and submit to it."""

import json

import pytest

from actiond.model.admission.admit import admit
from actiond.model.errors import Invalid
from actiond.model.json.ld import queue_name
from actiond.model.limits import Limits
from actiond.model.templates.action_type import ActionType
from actiond.model.templates.catalog import Catalog
from actiond.model.templates.definition import Definition
from actiond.model.templates.policy import make_policy

CONTEXT = "https://schema.org"


def define(template, inputs=None, result=None, **policy):
    schemas = [each and json.dumps(each.model_json_schema()) for each in (inputs, result)]
    return Definition(queue_name(template), json.dumps(template), *schemas, make_policy(policy))


def job(properties=None, inputs=None, result=None, **policy):
    template = {"@type": "JobAction", **(properties or {})}
    return ActionType(define(template, inputs, result, **policy))


def submit(action_type, document, limits=None, **options):
    sent = json.loads(json.dumps(document))
    return admit(sent, action_type, action_id="1", limits=limits or Limits(), **options)


def content(submission):
    """Return the stored action, without the three members that every action has."""
    body = json.loads(submission.body)
    return {key: body[key] for key in body if key not in ("@context", "@id", "@type")}


def request(action_type, line, document=None):
    method, url = line.split()
    path, _, query = url.partition("?")
    entry_point, variables = Catalog([action_type.definition]).match(method, path, query)
    return submit(action_type, document or {}, entry_point=entry_point, variables=variables)


def faults(function, *arguments, **options):
    with pytest.raises(Invalid) as refusal:
        function(*arguments, **options)
    return {fault.pointer: fault.detail for fault in refusal.value.faults}
