"""Callbacks are signed by default, with a secret that the store keeps."""

import subprocess
import sys

from standardwebhooks import Webhook

from tests.delivery.conftest import HERE, SECRET
from tests.outbound.site import Site


def ask_for_secret(folder, *options):
    command = [sys.executable, "-m", "actiond.cli", "keys", "webhook-secret", *options]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


def test_callbacks_are_signed_with_the_stores_secret_across_restarts(serve, store, tmp_path):
    where = ("--store", store) if store else ()
    with Site() as site:
        service = serve(HERE / "tasks.py", "--workers", 1, "--allow-host", site.host, *where)
        secret = ask_for_secret(tmp_path, *where).stdout.strip()
        assert secret.startswith("whsec_")
        service.http.submit("/echo", {"text": "one", "dispatch": {"callback": f"{site.url}/one"}})
        site.wait_for("/one")
        service.stop()
        assert ask_for_secret(tmp_path, *where).stdout.strip() == secret
        service.start()
        service.http.submit("/echo", {"text": "two", "dispatch": {"callback": f"{site.url}/two"}})
        for text in ("one", "two"):
            request = site.wait_for(f"/{text}")[0]
            assert Webhook(secret).verify(request.body, dict(request.headers))["result"] == text
    assert secret.removeprefix("whsec_") not in service.log


def test_the_stores_secret_is_not_shown_while_a_given_one_signs(world):
    result = ask_for_secret(world.service.folder)
    assert result.returncode != 0 and not result.stdout
    assert "ACTIOND_WEBHOOK_SECRET" in result.stderr and SECRET not in result.stderr


def test_a_folder_with_no_store_has_no_secret(tmp_path):
    assert "there is no store" in ask_for_secret(tmp_path).stderr
    assert not list(tmp_path.iterdir())
