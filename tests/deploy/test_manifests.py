"""The Compose file and the Kubernetes manifests fit their schemas, the CLI and each other."""

import re
import subprocess
import sys

import kubernetes_validate
import pytest
import typer

from actiond.cli import app
from tests.deploy.files import COMPOSE, MANIFESTS, PODS, RUNS, SERVICES, SETTINGS, of_kind

COMMANDS = typer.main.get_command(app).commands


def parse(run):
    name, *arguments = run.arguments
    return COMMANDS[name].make_context(name, arguments).params


def variables_of(command):
    return {parameter.envvar for parameter in COMMANDS[command].params}


def ours(variables):
    return {name for name in variables if name.startswith("ACTIOND_")}


def test_the_compose_file_fits_the_compose_schema():
    checker = [sys.executable, "-m", "check_jsonschema", "--builtin-schema", "vendor.compose-spec"]
    done = subprocess.run([*checker, COMPOSE], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize(
    "manifest",
    [each for each in MANIFESTS if not each["apiVersion"].startswith("keda.sh/")],
    ids=lambda each: f"{each['kind']} {each['metadata']['name']}",
)
def test_a_manifest_fits_the_strict_kubernetes_schema(manifest):
    kubernetes_validate.validate(manifest, "1.33", strict=True)
    with pytest.raises(kubernetes_validate.ValidationError):
        kubernetes_validate.validate(manifest | {"mistyped": 1}, "1.33", strict=True)


@pytest.mark.parametrize("name", RUNS)
def test_the_cli_takes_each_command_with_its_options_and_variables(name):
    run = RUNS[name]
    assert parse(run)
    assert ours(run.variables) <= variables_of(run.arguments[0])


def test_some_part_reads_each_shared_setting():
    assert ours(SETTINGS) <= set().union(*map(variables_of, ("broker", "gateway", "pool")))


@pytest.mark.parametrize("name", ["compose pool", "kubernetes pool"])
def test_a_pool_is_not_killed_before_its_drain_ends(name):
    assert RUNS[name].grace_seconds >= parse(RUNS[name])["drain"] + 10


def test_peers_name_every_broker():
    in_compose = ",".join(f"tcp://{name}:5570" for name in SERVICES if name.startswith("broker"))
    for name in ("gateway-1", "gateway-2", "pool"):
        assert SERVICES[name]["environment"]["ACTIOND_BROKER"] == in_compose
    [brokers] = of_kind("StatefulSet")
    name, spec = brokers["metadata"]["name"], brokers["spec"]
    urls = [f"tcp://{name}-{n}.{spec['serviceName']}:5570" for n in range(spec["replicas"])]
    assert SETTINGS["ACTIOND_BROKER"] == ",".join(urls)


def test_compose_publishes_only_nginx_and_only_on_loopback():
    published = {name: each["ports"] for name, each in SERVICES.items() if "ports" in each}
    assert published == {"nginx": ["127.0.0.1:8000:8080"]}


def test_compose_has_no_default_for_a_secret():
    secrets = [
        value
        for service in SERVICES.values()
        for name, value in service.get("environment", {}).items()
        if re.search("KEY|PASSWORD", name)
    ]
    assert secrets
    assert [each for each in secrets if not re.fullmatch(r"\$\{\w+:\?.+\}", each)] == []


@pytest.mark.parametrize("name", PODS)
def test_a_pod_is_unprivileged_and_gets_no_service_variables(name):
    pod = PODS[name]
    assert pod["enableServiceLinks"] is False
    assert pod["securityContext"]["runAsNonRoot"]
    assert pod["containers"][0]["securityContext"]["readOnlyRootFilesystem"]
