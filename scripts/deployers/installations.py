"""The ways that deployers install rendered files."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from deployers.tools import Namespace, as_list, write_chart
from oracle.api import Json

Install = Callable[[Namespace, Path, tuple[str, ...]], None]


@dataclass(frozen=True)
class Installation:
    name: str
    deployer: str
    install: Install
    flags: tuple[str, ...] = ()


def by_helm(namespace: Namespace, rendered: Path, flags: tuple[str, ...]) -> None:
    templates = {file.name: file.read_text() for file in rendered.iterdir()}
    namespace.helm("install", "shop", write_chart(namespace.folder / "chart", templates), *flags)


def by_kubectl(namespace: Namespace, rendered: Path, flags: tuple[str, ...]) -> None:
    namespace.kubectl("apply", "--filename", rendered, *flags)


def as_argocd(namespace: Namespace, rendered: Path, flags: tuple[str, ...]) -> None:
    objects = parsed(namespace, rendered)
    for manifest in objects:
        metadata, group = manifest["metadata"], manifest["apiVersion"].rpartition("/")[0]
        tracking_id = f"shop:{group}/{manifest['kind']}:{namespace.name}/{metadata['name']}"
        metadata.setdefault("annotations", {})["argocd.argoproj.io/tracking-id"] = tracking_id
        metadata.setdefault("labels", {})["app.kubernetes.io/instance"] = "shop"
    marked = namespace.write("marked.json", as_list(objects))
    by_kubectl(namespace, marked, ("--field-manager=argocd-controller", *flags))


def as_flux(namespace: Namespace, rendered: Path, flags: tuple[str, ...]) -> None:
    objects = parsed(namespace, rendered)
    for manifest in objects:
        labels = manifest["metadata"].setdefault("labels", {})
        labels["kustomize.toolkit.fluxcd.io/name"] = "shop"
        labels["kustomize.toolkit.fluxcd.io/namespace"] = "flux-system"
    marked = namespace.write("marked.json", as_list(objects))
    by_kubectl(namespace, marked, ("--field-manager=kustomize-controller", *flags))


def parsed(namespace: Namespace, rendered: Path) -> list[Json]:
    """The files' objects, read by kubectl because the standard library has no YAML."""
    lines = namespace.kubectl(
        "create", "--dry-run=client", "--filename", rendered, '--output=jsonpath={@}{"\\n"}'
    )
    return [json.loads(line) for line in lines.splitlines()]


INSTALLATIONS = [
    Installation("helm-server-side", "helm", by_helm),
    Installation("helm-client-side", "helm", by_helm, ("--server-side=false",)),
    Installation("kubectl-client-side", "kubectl", by_kubectl),
    Installation("kubectl-server-side", "kubectl", by_kubectl, ("--server-side",)),
    Installation("argocd-client-side", "argocd", as_argocd),
    Installation("argocd-server-side", "argocd", as_argocd, ("--server-side",)),
    Installation("flux", "flux", as_flux, ("--server-side",)),
]
