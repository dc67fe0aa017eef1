#!/usr/bin/env python3
"""Drives a build of Driftgate with other people's tools, all led by its OpenAPI document.

browser: a newcomer's way through Swagger UI, with every example and form, in headless Chromium.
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

from playwright.sync_api import Page, Response, expect, sync_playwright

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


FORM_FIELDS = {
    "/v1/strategy": ["running", "desired", "options"],
    "/v1/validate": ["desired", "options"],
    "/v1/versions": ["running", "desired", "options"],
    "/v1/plan": ["running", "desired", "live", "options"],
}
EVALUATIONS = "/v1/watches/{name}/evaluations"
ACKNOWLEDGEMENTS = "/v1/watches/{name}/acknowledgements"
MAX_OPERATION_PIXELS = 2500


class Operation:
    """One POST route on the page, opened."""

    def __init__(self, page: Page, route: str) -> None:
        self.route = route
        self.block = page.locator(".opblock-post", has=page.locator(f'[data-path="{route}"]'))
        self.body = self.block.locator(".opblock-section-request-body")
        self.block.locator(".opblock-summary-control").click()
        expect(self.block.locator(".responses-table")).to_be_visible()

    def press(self, button: str) -> None:
        self.block.get_by_role("button", name=button).click()

    def choose_media_type(self, media_type: str) -> None:
        self.body.locator("select.content-type").select_option(media_type)

    def choose_example(self, name: str) -> None:
        self.body.locator(".examples-select select").select_option(name)

    def execute(self) -> Response:
        with self.block.page.expect_response(lambda response: "/v1/" in response.url) as answered:
            self.press("Execute")
        assert answered.value.status == 200, (self.route, answered.value.text())
        shown = self.block.locator(".live-responses-table tbody .response-col_status")
        expect(shown).to_have_text("200")
        return answered.value


def check_introduction(page: Page, token: str) -> None:
    expect(page).to_have_title("Driftgate API")
    listed = page.locator(".opblock-summary-path")
    expect(listed.first).to_have_attribute("data-path", "/v1/strategy")
    routes = [path.get_attribute("data-path") for path in listed.all()]
    assert routes.index(EVALUATIONS) + 1 == routes.index(ACKNOWLEDGEMENTS), routes

    page.get_by_role("link", name="POST /v1/strategy").click()
    start = page.locator(".opblock.is-open")
    expect(start.get_by_role("button", name="Try it out")).to_be_in_viewport()
    start.locator(".opblock-summary-control").click()

    page.get_by_role("button", name="Authorize", exact=True).click()
    expect(page.locator(".modal-ux")).to_contain_text("driftgate token")
    page.locator(".modal-ux input").fill(token)
    page.locator(".modal-ux button.authorize").click()
    page.locator(".modal-ux button.btn-done").click()


def check_reading(operation: Operation) -> None:
    """What a reader sees before they try anything."""
    box = operation.block.bounding_box()
    assert box and box["height"] < MAX_OPERATION_PIXELS, (operation.route, box)
    unauthorized = operation.block.locator('tr[data-code="401"]')
    unauthorized.locator("summary").click()
    expect(unauthorized.locator("pre")).to_contain_text('"code": "Unauthorized"')
    if operation.route == "/v1/merge":
        operation.body.get_by_role("tab", name="Schema").click()
        expect(operation.body.get_by_text("goes by managedFields").first).to_be_visible()
        operation.body.get_by_role("tab", name="Example Value").click()


def run_examples(subject: Subject, operation: Operation) -> None:
    """Each stateless example gets the answer that is shown, as the YAML that opens and as JSON."""
    declared = subject.document["paths"][operation.route]["post"]
    shown = declared["responses"]["200"]["content"]["application/json"]["examples"]
    first = operation.execute()
    assert first.request.headers["content-type"] == "application/yaml"
    assert first.json() == next(iter(shown.values()))["value"], operation.route
    for media_type in ("application/yaml", "application/json"):
        operation.choose_media_type(media_type)
        for name in subject.examples(operation.route):
            operation.choose_example(name)
            assert operation.execute().json() == shown[name]["value"], (name, media_type)


def send_form(operation: Operation) -> None:
    """Chooses a plain file for running and desired, and edits nothing else."""
    operation.choose_media_type("multipart/form-data")
    rows = operation.body.locator("tr[data-property-name]")
    expect(rows).to_have_count(len(FORM_FIELDS[operation.route]))
    fields = [row.get_attribute("data-property-name") for row in rows.all()]
    assert fields == FORM_FIELDS[operation.route], fields
    for side, folder in {"running": "before", "desired": "after"}.items():
        if side in fields:
            chooser = operation.body.locator(f'tr[data-property-name="{side}"] input[type=file]')
            chooser.set_input_files(ROOT / f"examples/shop/rendered/{folder}/eu-1/web.yaml")
    answer = operation.execute()
    if operation.route == "/v1/validate":
        assert answer.json()["counts"]["accepted"], answer.text()
    else:
        assert answer.json()["versions"], answer.text()
    # An unfilled `live` that passed for an empty cluster would make every object missing.
    assert "NotInSnapshot" not in answer.text(), operation.route
    expect(operation.block.get_by_role("button", name="Reset")).to_be_hidden()
    operation.choose_media_type("application/yaml")
    assert "desired:" in (operation.execute().request.post_data or ""), operation.route


def follow_lease(page: Page) -> None:
    evaluations = Operation(page, EVALUATIONS)
    check_reading(evaluations)
    evaluations.press("Try it out")
    outcomes = [evaluations.execute().json()["outcome"] for _ in range(2)]
    assert outcomes == ["first", "unchanged"], outcomes
    evaluations.choose_example("evaluation-with-lease")
    leased = evaluations.execute().json()

    acknowledgements = Operation(page, ACKNOWLEDGEMENTS)
    acknowledgements.press("Try it out")
    editor = acknowledgements.body.locator("textarea")
    editor.fill(editor.input_value().replace("PASTE-THE-LEASE-HERE", leased["lease"]))
    assert acknowledgements.execute().json()["acknowledgedRevision"] == leased["revision"]


def browser(subject: Subject) -> None:
    with sync_playwright() as playwright:
        # Chromium's sandbox cannot start as root.
        chromium = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), chromium_sandbox=os.geteuid() != 0
        )
        page = chromium.new_page(viewport={"width": 1280, "height": 1000})
        requested: list[str] = []
        page.on("request", lambda request: requested.append(request.url))
        page.goto(subject.server.url("/"))
        check_introduction(page, subject.token)
        if subject.options.screenshot:
            page.screenshot(path=subject.options.screenshot)
        for route, methods in subject.document["paths"].items():
            if "post" in methods and "decide" in methods["post"]["tags"]:
                operation = Operation(page, route)
                check_reading(operation)
                operation.press("Try it out")
                run_examples(subject, operation)
                if route in FORM_FIELDS:
                    send_form(operation)
        follow_lease(page)
        page.set_viewport_size({"width": 400, "height": 800})
        assert page.evaluate("document.documentElement.scrollWidth") <= 400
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
    validation = example("ValidateRequest", "/v1/validate", "validate")
    assert call("decide.validate_manifests", body=validation).counts.accepted == 1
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
        make = [options.binary, "token", "--scopes=decide,read,write,delete,push,live"]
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
