#!/usr/bin/env python3
"""Drives a build of Driftgate with other people's tools, all led by its OpenAPI document.

browser: Swagger UI's Authorize and "Try it out", in headless Chromium.
generated: a client made by openapi-python-client calls each route family.
schemathesis: generated requests get no 5xx, and no answer that the document lacks.
"""

import argparse
import importlib
import json
import os
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from playwright.sync_api import Locator, Page, expect, sync_playwright

from benchmark.programs import ROOT, Server, run, serve
from oracle.api import Json


@dataclass(frozen=True)
class Subject:
    server: Server
    token: str
    document: Json
    folder: Path
    options: argparse.Namespace

    def examples(self, route: str) -> Json:
        return self.document["paths"][route]["post"]["requestBody"]["content"]["application/json"][
            "examples"
        ]


FORM_ROUTES = ("/v1/strategy", "/v1/versions", "/v1/plan")


def send_form(page: Page, block: Locator, route: str) -> None:
    """Uploads the sides that the route needs, and leaves every other file field unfilled."""
    block.locator(".opblock-section-request-body select.content-type").select_option(
        "multipart/form-data"
    )
    block.locator('tr[data-property-name="options"] :is(input[type=text], textarea)').fill("{}")
    sides = {"desired": "after"} | ({} if route == "/v1/versions" else {"running": "before"})
    for side, folder in sides.items():
        block.locator(f'tr[data-property-name="{side}"] input[type=file]').set_input_files(
            ROOT / f"examples/shop/rendered/{folder}/eu-1/web.yaml"
        )
    with page.expect_response(lambda response: "/v1/" in response.url) as answered:
        block.get_by_role("button", name="Execute").click()
    assert answered.value.status == 200, (route, answered.value.text())
    # An unfilled `live` that passed for an empty cluster would make every object missing.
    assert "NotInSnapshot" not in answered.value.text(), route


def browser(subject: Subject) -> None:
    with sync_playwright() as playwright:
        # Chromium's sandbox cannot start as root.
        chromium = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), chromium_sandbox=os.geteuid() != 0
        )
        page = chromium.new_page(viewport={"width": 1200, "height": 1000})
        requested: list[str] = []
        page.on("request", lambda request: requested.append(request.url))
        page.goto(subject.server.url("/"))
        page.get_by_role("button", name="Authorize", exact=True).click()
        page.locator(".modal-ux input").fill(subject.token)
        page.locator(".modal-ux button.authorize").click()
        page.locator(".modal-ux button.btn-done").click()
        if subject.options.screenshot:
            page.screenshot(path=subject.options.screenshot)
        # An acknowledgement needs a real lease pasted in.
        routes = [
            route
            for route, methods in subject.document["paths"].items()
            if "post" in methods and "acknowledge" not in route
        ]
        for route in routes:
            block = page.locator(".opblock-post", has=page.locator(f'[data-path="{route}"]'))
            block.locator(".opblock-summary-control").click()
            block.get_by_role("button", name="Try it out").click()
            for name in subject.examples(route):
                block.locator(
                    ".opblock-section-request-body .examples-select select"
                ).select_option(name)
                with page.expect_response(lambda response: "/v1/" in response.url) as answered:
                    block.get_by_role("button", name="Execute").click()
                assert answered.value.status == 200, (name, answered.value.text())
                assert (
                    answered.value.request.post_data_json == subject.examples(route)[name]["value"]
                )
                expect(
                    block.locator(".live-responses-table tbody .response-col_status")
                ).to_have_text("200")
            if route in FORM_ROUTES:
                send_form(page, block, route)
        assert all(url.startswith((subject.server.url("/"), "data:")) for url in requested), (
            requested
        )


def generated(subject: Subject) -> None:
    generate = ["openapi-python-client", "generate", "--meta=none", "--fail-on-warning"]
    (subject.folder / "config.yaml").write_text(
        "{post_hooks: [], content_type_overrides: {application/openmetrics-text: text/plain}}"
    )
    document, config = subject.server.url("/openapi.json"), subject.folder / "config.yaml"
    run(
        [
            *generate,
            f"--url={document}",
            f"--config={config}",
            f"--output-path={subject.folder}/made",
        ]
    )
    sys.path.insert(0, str(subject.folder))
    models = importlib.import_module("made.models")
    client = importlib.import_module("made").AuthenticatedClient(
        subject.server.url(""), subject.token
    )

    def call(operation: str, *path: str, **arguments: Json) -> Json:
        return importlib.import_module(f"made.api.{operation}").sync(
            *path, client=client, **arguments
        )

    def example(model: str, route: str, name: str) -> Json:
        return getattr(models, model).from_dict(subject.examples(route)[name]["value"])

    strategy = example("StrategyRequest", "/v1/strategy", "strategy-image-in-one-cluster")
    assert (
        call("decide.decide_strategy", body=strategy).targets[0].reasons[0].code == "ImageChanged"
    )
    assert len(call("decide.list_versions", body=strategy).versions) == 2
    assert (
        call(
            "decide.hash_resources", body=example("HashRequest", "/v1/hash", "hash-ready-replicas")
        )
        .refs[0]
        .found
    )
    assert (
        call("decide.merge_object", body=example("MergeRequest", "/v1/merge", "merge-three-way"))
        .conflicts[0]
        .remote
        == "debug"
    )
    assert (
        call(
            "decide.make_plan", body=example("PlanRequest", "/v1/plan", "plan-with-hand-edit")
        ).counts.delete
        == 1
    )
    evaluation = example(
        "EvaluationRequest", "/v1/watches/{name}/evaluations", "evaluation-with-lease"
    )
    report = {
        "lease": call("history.evaluate", "made", body=evaluation).lease,
        "result": "succeeded",
    }
    assert (
        call(
            "history.acknowledge", "made", body=models.Acknowledgement.from_dict(report)
        ).acknowledged_revision
        == 1
    )
    assert call("history.list_history", "made").items[0].revision == 1
    assert call("history.list_changes", prefix="made").items[0].watch == "made"
    assert call("history.get_watch", "none").code == "WatchNotFound"


def schemathesis(subject: Subject) -> None:
    # A long poll would only wait.
    (subject.folder / "schemathesis.toml").write_text('[parameters]\n"query.wait" = 0\n')
    checks = "not_a_server_error,status_code_conformance,content_type_conformance,response_headers_conformance,response_schema_conformance"
    command = ["schemathesis", "run", subject.server.url("/openapi.json"), f"--checks={checks}"]
    command += [f"--seed={subject.options.seed}", f"--max-examples={subject.options.examples}"]
    command += [
        f"--header=Authorization: Bearer {subject.token}",
        "--suppress-health-check=all",
        "--phases=examples,fuzzing,stateful",
    ]
    subprocess.run(command, cwd=subject.folder, check=True)


CHECKS = {"browser": browser, "generated": generated, "schemathesis": schemathesis}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("--only", action="append", choices=CHECKS)
    parser.add_argument("--binary", type=Path, default=ROOT / "target/debug/driftgate")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--examples", type=int, default=25, help="for each operation")
    parser.add_argument("--screenshot", type=Path, metavar="FILE")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        make = [options.binary, "token", "--scopes=decide,read,write,delete"]
        made = subprocess.run(make, capture_output=True, text=True, check=True)
        tokens = Path(scratch, "tokens.yaml")
        tokens.write_text(made.stdout)
        flags = ["--database-url=sqlite::memory:", f"--tokens-file={tokens}"]
        with serve(lambda address: [options.binary, "--listen", address, *flags]) as server:
            document = json.loads(server.call("/openapi.json")[1])
            for name in options.only or CHECKS:
                CHECKS[name](
                    Subject(server, made.stderr.split()[-1], document, Path(scratch), options)
                )
                print(f"{name}: passed")


if __name__ == "__main__":
    main()
