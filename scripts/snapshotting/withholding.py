"""With credentials that can read Secrets, their values still stay in the cluster."""

import base64
import json
import os
import secrets
from collections.abc import Mapping
from pathlib import Path
from string import Template

from benchmark.postgres import program
from deployers.tools import run

from .cluster import MANIFESTS, apply, kubectl, patch, write_kubeconfig
from .expect import expect, expect_equal
from .planning import drift_in
from .stage import CLUSTER, Stage, left_out

# Each but the last is a variable in secrets.yaml.
SECRET = ("password", "user", "untouched", "annotation", "in_resource", "in_text", "patched")
PUBLIC = ("public_text", "public_bytes")


def check_secrets(stage: Stage) -> str:
    values = {name: secrets.token_hex(12) for name in SECRET + PUBLIC}
    manifests = deploy_and_edit(stage, values)
    held = kubectl("get", "secrets,configmaps,widgets", "--namespace=vault", "--output=json")
    expect_equal("the values in the cluster", found_in(held, values), set(values))

    admin = stage.pusher_with(kubeconfig_with_plugin(stage))
    printed = admin.run("snapshot", "--secrets")
    with stage.service():
        pushed = admin.run("snapshot", "--secrets", *stage.push_flags)
        plan = stage.ci.plan(manifests, manifests, *stage.stored_flags)
    expect_equal("the kinds left out", left_out(printed.stderr + pushed.stderr), set())
    expect_equal("the drift", drift_in(plan), [("Secret/edited", "data.password", "kubectl-patch")])

    # Public values show that the search finds what is there, both plain and in base64.
    database = run([program("pg_dump"), stage.database.url()]).stdout
    for place, text in {"the snapshot": printed.stdout, "the database": database}.items():
        expect_equal(f"the values in {place}", found_in(text, values), set(PUBLIC))
    # These hold no object's values, but do name the cluster.
    for place, text in {
        "the pusher's output": printed.stderr + pushed.stdout + pushed.stderr,
        "the service's log": stage.service_log.read_text(),
        "the plan": json.dumps(plan),
    }.items():
        expect(CLUSTER in text, f"{place} does not name the cluster, so it may be the wrong text")
        expect_equal(f"the values in {place}", found_in(text, values) - set(PUBLIC), set())
    return (
        f"none of {len(SECRET)} values is in an output, the database or a log, yet an edit is drift"
    )


def deploy_and_edit(stage: Stage, values: Mapping[str, str]) -> Path:
    encoded = {f"{name}_base64": to_base64(value) for name, value in values.items()}
    template = Template((MANIFESTS / "secrets.yaml").read_text())
    manifests = stage.write("secrets.yaml", template.substitute(values, **encoded))
    # A client-side apply copies each value into the last-applied annotation.
    apply(manifests)
    patch("vault", "secret/edited", {"data": {"password": encoded["patched_base64"]}})
    return manifests


def kubeconfig_with_plugin(stage: Stage) -> Path:
    """The administrator's, whose token only an exec plugin gives."""
    version = "client.authentication.k8s.io/v1"
    status = {"token": os.environ["KUBE_TOKEN"]}
    credential = json.dumps({"apiVersion": version, "kind": "ExecCredential", "status": status})
    plugin = stage.write("plugin", f"#!/bin/sh\necho '{credential}'\n")
    plugin.chmod(0o700)
    user = {"exec": {"apiVersion": version, "command": str(plugin), "interactiveMode": "Never"}}
    return write_kubeconfig(stage.folder / "admin.kubeconfig", user)


def found_in(text: str, values: Mapping[str, str]) -> set[str]:
    """The names of the values that the text holds: plain, in base64, or as pg_dump spells bytes."""

    def spellings(value: str) -> list[str]:
        forms = [value, to_base64(value)]
        return forms + [form.encode().hex() for form in forms]

    return {name for name, value in values.items() if any(it in text for it in spellings(value))}


def to_base64(value: str) -> str:
    return base64.b64encode(value.encode()).decode()
