"""The files in deploy/, parsed, and the actiond commands that they run."""

import re
from dataclasses import dataclass
from pathlib import Path

import yaml

DEPLOY = Path(__file__).parents[2] / "deploy"
COMPOSE = DEPLOY / "compose.yaml"
SERVICES = yaml.safe_load(COMPOSE.read_text())["services"]
KUSTOMIZATION = yaml.safe_load((DEPLOY / "kubernetes/kustomization.yaml").read_text())
MANIFESTS = [
    manifest
    for name in KUSTOMIZATION["resources"]
    for manifest in yaml.safe_load_all((DEPLOY / "kubernetes" / name).read_text())
]


@dataclass
class Run:
    arguments: list[str]
    variables: dict[str, str | None]
    grace_seconds: int


def of_kind(*kinds):
    return [manifest for manifest in MANIFESTS if manifest["kind"] in kinds]


PODS = {
    each["metadata"]["name"]: each["spec"]["template"]["spec"]
    for each in of_kind("Deployment", "StatefulSet")
}
SETTINGS = of_kind("ConfigMap")[0]["data"]


def _compose_run(service):
    arguments = service["command"]
    if "entrypoint" in service:
        arguments = re.search(r"\bactiond (.+)", arguments[0])[1].split()
    grace = int(service.get("stop_grace_period", "10s").removesuffix("s"))
    return Run(arguments, service.get("environment", {}), grace)


def _pod_run(pod):
    [container] = pod["containers"]
    variables = {each["name"]: each.get("value") for each in container["env"]}
    return Run(container["args"], variables, pod["terminationGracePeriodSeconds"])


RUNS = {
    f"compose {name}": _compose_run(service)
    for name, service in SERVICES.items()
    if service["image"] == "actiond"
} | {f"kubernetes {name}": _pod_run(pod) for name, pod in PODS.items()}
