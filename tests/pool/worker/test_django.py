"""Django's database connections are looked after around attempts, with no set-up."""

from pathlib import Path

import psycopg
import pytest

from tests.support.postgres import needs_postgres

pytestmark = needs_postgres


@pytest.fixture(scope="module", params=[0, 600])
def max_age(request):
    return request.param


@pytest.fixture(scope="module")
def service(serve_for_module, postgres, max_age):
    env = {"DATABASE_PORT": str(postgres.port), "CONN_MAX_AGE": str(max_age)}
    return serve_for_module(Path(__file__).with_name("django_tasks.py"), "--workers", 1, env=env)


@pytest.mark.parametrize(
    "path", ["/on-main-thread", "/on-other-thread", "/through-asgiref", "/through-to-thread"]
)
def test_a_dropped_connection_fails_no_later_action(service, postgres, path):
    with psycopg.connect(postgres.url(), autocommit=True) as admin:
        for _ in range(4):
            done = service.http.run(path, {})
            assert "error" not in done
            admin.execute("SELECT pg_terminate_backend(%s, 10000)", [done["result"]])


def test_a_connection_is_reused_as_conn_max_age_says(service, max_age):
    first, second = (service.http.run("/on-main-thread", {})["result"] for _ in range(2))
    assert (first == second) == (max_age > 0)
