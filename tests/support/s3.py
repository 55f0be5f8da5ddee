"""An S3 server on loopback: moto's emulator, which keeps its objects only while it runs."""

import os
import re
import subprocess
import sys
from contextlib import contextmanager

import httpx

from tests.support.service import free_port, wait_until

BUCKET = "actiond-test"


class S3Server:
    """Give `url` to `--blobs`, and `env` to every process that uses it."""

    url = f"s3://{BUCKET}/files"

    def __init__(self, port, process):
        self.process = process
        self.endpoint = f"http://127.0.0.1:{port}"
        self.env = s3_env(self.endpoint)

    def ask(self, method, query=""):
        url = f"{self.endpoint}/{BUCKET}{query}"
        return httpx.request(method, url, trust_env=False, timeout=30).raise_for_status().text

    def objects(self):
        """Return the object keys of the first thousand objects."""
        return re.findall("<Key>(.*?)</Key>", self.ask("GET", "?list-type=2"))

    def unfinished_uploads(self):
        return re.findall("<UploadId>(.*?)</UploadId>", self.ask("GET", "?uploads"))

    def make_bucket(self):
        assert self.process.poll() is None, "the S3 server ended; see s3.log"
        try:
            self.ask("PUT")
        except httpx.ConnectError:
            return False
        return True


def s3_env(endpoint):
    """Return environment variables that keep a client from trying any other address."""
    return {
        "AWS_ACCESS_KEY_ID": "testing",
        "AWS_SECRET_ACCESS_KEY": "testing",
        "AWS_REGION": "us-east-1",
        "AWS_ENDPOINT_URL": endpoint,
        "AWS_ENDPOINT_URL_S3": endpoint,
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_METADATA_ENDPOINT": endpoint,  # obstore's own name for where it would look
        "NO_PROXY": "127.0.0.1",
        "no_proxy": "127.0.0.1",
    }


@contextmanager
def s3_server(folder):
    folder.mkdir(parents=True, exist_ok=True)
    port = free_port()
    with (folder / "s3.log").open("ab") as log:
        process = subprocess.Popen(
            [sys.executable, "-m", "moto.server", "--host", "127.0.0.1", "--port", str(port)],
            env={**os.environ, **s3_env(f"http://127.0.0.1:{port}"), "TMPDIR": str(folder)},
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
        )
    try:
        server = S3Server(port, process)
        wait_until(server.make_bucket, 60, "the S3 server")
        yield server
    finally:
        process.kill()
        process.wait()
