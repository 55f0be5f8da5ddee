"""The list of actions, in a browser."""

import pytest
from playwright.sync_api import expect

from tests.support.programs import needs_program

pytestmark = needs_program("chromium")
expect.set_options(timeout=15_000)

TASKS = """
from actiond import Abort, action

@action("Job", target="POST /jobs")
def job(name: str = "") -> None:
    raise Abort(f"no {name}")
"""
LATER = {"@type": "Job", "dispatch": {"delay": 600}}


@pytest.fixture(scope="module")
def http(serve_for_module, tmp_path_factory):
    tasks = tmp_path_factory.mktemp("tasks") / "tasks.py"
    tasks.write_text(TASKS)
    return serve_for_module(tasks, "--workers", 1).http


def rows_of(page, http, query):
    page.goto(str(http.base_url.join(f"/ui#/actions?{query}")))
    return page.locator("tbody tr")


def test_only_the_selected_actions_are_canceled(page, http):
    batch = [LATER | {"name": name, "agent": "urn:cancel"} for name in ("a", "b", "c")]
    actions = http.submit("/actions", batch)
    rows = rows_of(page, http, "agent=urn:cancel")
    expect(rows).to_contain_text(["Delayed until"] * 3)
    page.get_by_label("Select a", exact=True).check()
    page.get_by_label("Select c").check()
    page.get_by_role("button", name="Cancel").click()
    expect(rows.locator(".badge")).to_have_text(["Canceled", "Waiting", "Canceled"])
    assert http.current(actions[1])["actionStatus"] == "PotentialActionStatus"


def test_a_failed_action_is_retried_and_its_markup_stays_text(page, http):
    name = "<img src=x onerror=alert(1)>"
    http.run("/jobs", {"name": name, "agent": "urn:retry"})
    rows = rows_of(page, http, "agent=urn:retry")
    expect(rows.get_by_role("link")).to_have_text(name)
    expect(rows).to_contain_text(f"no {name}")
    expect(rows.locator("img")).to_have_count(0)
    page.get_by_label("Select all actions").check()
    expect(page.get_by_role("button", name="Cancel")).to_be_disabled()
    page.get_by_role("button", name="Retry").click()
    expect(rows).to_have_count(2)


def test_pages_and_filters_are_in_the_address(page, http):
    batch = [LATER | {"name": f"n{number}", "agent": "urn:pages"} for number in range(52)]
    first = http.submit("/actions", batch)[0]
    rows = rows_of(page, http, "agent=urn:pages")
    expect(rows).to_have_count(50)
    page.get_by_role("link", name="Older").click()
    page.reload()
    expect(rows.get_by_role("link")).to_have_text(["n1", "n0"])
    page.get_by_label("Action id").fill(f" {first['execution']['id']} ")
    page.keyboard.press("Enter")
    expect(rows.get_by_role("link")).to_have_text(["n0"])
    page.get_by_role("link", name="Failed").click()
    expect(page.get_by_text("No action matches")).to_be_visible()


def test_a_filter_that_the_service_refuses_says_why(page, http):
    rows_of(page, http, "status=lost")
    expect(page.get_by_role("alert")).to_contain_text("status")
