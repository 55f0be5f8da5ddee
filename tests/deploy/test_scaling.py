"""What KEDA is told to read is in a real service's answer."""

import re

import httpx

from tests.deploy.files import RUNS, of_kind


def test_keda_reads_real_figures_of_every_queue_that_the_pool_serves(serve):
    target = RUNS["kubernetes pool"].arguments[1]
    http = serve(target, "--workers", 1, env={"ACTIOND_API_KEY": "k" * 32}).http
    http.headers["Authorization"] = f"Bearer {'k' * 32}"
    [scaled] = of_kind("ScaledObject")
    defaults = {}
    for trigger in scaled["spec"]["triggers"]:
        url, location = trigger["metadata"]["url"], trigger["metadata"]["valueLocation"]
        queues = {queue["name"]: queue for queue in http.get(httpx.URL(url).path).json()}
        pattern = r'\[#\(name=="(\w+)"\)\.(\w+),!(\d)\]\.0'
        name, field, default = re.fullmatch(pattern, location).groups()
        assert queues[name][field] == 0
        defaults[name, field] = int(default)
    served = [name for name, queue in queues.items() if queue["workers"]]
    assert defaults == {
        (name, field): default
        for name in served
        for field, default in (("waiting", 1), ("active", 0))
    }
