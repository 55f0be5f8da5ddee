import base64
from contextlib import ExitStack, closing
from pathlib import Path
from types import SimpleNamespace

import pytest

from tests.outbound.site import Site
from tests.support.service import Service, wait_until

HERE = Path(__file__).parent
SECRET = "whsec_" + base64.b64encode(b"a secret that signs the callbacks").decode()
REMOTE_KEY = "key-of-the-second-service"
SITE_KEY = "key-of-the-site"


@pytest.fixture(scope="package")
def world(tmp_path_factory):
    """A service, a second one, and three sites. The first service may call all but `barred`."""
    with Site() as site, Site() as slow, Site() as barred, ExitStack() as stack:

        def start(target, **env):
            service = Service(tmp_path_factory.mktemp("service"), HERE / target, env=env)
            stack.enter_context(closing(service.http))
            stack.callback(service.kill)
            return service

        remote = start("remote_tasks.py", ACTIOND_API_KEY=REMOTE_KEY)
        remote.http.headers["Authorization"] = f"Bearer {REMOTE_KEY}"
        remote.host = f"127.0.0.1:{remote.port}"
        service = start(
            "tasks.py",
            ACTIOND_ALLOW_HOST=f"{site.host}, {slow.host},{remote.host}",
            ACTIOND_WEBHOOK_SECRET=SECRET,
            ACTIOND_FORWARD_KEY=f"{remote.host}={REMOTE_KEY},{site.host}={SITE_KEY}",
        )
        yield SimpleNamespace(
            service=service, http=service.http, remote=remote, site=site, slow=slow, barred=barred
        )


def outcome(http, action):
    """`execution.callback`, once it is no longer pending."""

    def settled():
        callback = http.current(action)["execution"].get("callback")
        return callback and callback["status"] != "pending" and callback

    return wait_until(settled, what="the callback's outcome")
