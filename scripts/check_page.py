#!/usr/bin/env python3
"""Opens the page of `driftgate plan --output html` in headless Chromium, and uses it."""

import argparse
import json
import os
import shutil
import subprocess
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from playwright.sync_api import Browser, Page, expect, sync_playwright

from benchmark.programs import ROOT
from oracle.api import Json

CLUSTERS = 300
MARKUP = "</pre></details><script>alert(1)</script><img src=x onerror=alert(2)>\"'&amp;<!--"


@dataclass(frozen=True)
class Bench:
    browser: Browser
    binary: Path
    folder: Path

    def write_plan(self, running: dict[str, list[Json]], desired: dict[str, list[Json]]) -> str:
        """Each side is its objects by target. Gives the page's address."""
        folder = Path(tempfile.mkdtemp(dir=self.folder))
        targets = []
        for position, name in enumerate(desired):
            targets.append({"name": name, "paths": [f"{position}.yaml"]})
            for side, objects in (("running", running), ("desired", desired)):
                (folder / side).mkdir(exist_ok=True)
                documents = "\n---\n".join(json.dumps(one) for one in objects[name])
                (folder / side / f"{position}.yaml").write_text(documents)
        (folder / "options.json").write_text(json.dumps({"targets": targets}))
        command = [self.binary, "plan", "running", "desired", "--options=options.json", "-o=html"]
        made = subprocess.run(list(map(str, command)), cwd=folder, capture_output=True, check=True)
        (folder / "plan.html").write_bytes(made.stdout)
        return (folder / "plan.html").as_uri()


def config(name: str, data: Json) -> Json:
    return {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name}, "data": data}


def deployment(name: str, image: str) -> Json:
    labels = {"app": "web"}
    containers = [{"name": "app", "image": image}]
    pod = {"metadata": {"labels": labels}, "spec": {"containers": containers}}
    return {
        "apiVersion": "apps/v1",
        "kind": "Deployment",
        "metadata": {"name": name},
        "spec": {"selector": {"matchLabels": labels}, "template": pod},
    }


def fleet(bench: Bench) -> str:
    """Every cluster gets a new image. c007 also drops an object, and c008 gets its own setting."""
    names = [f"c{number:03}" for number in range(CLUSTERS)]
    kept, old_settings = config("kept", {}), config("settings", {"level": "info"})
    running = {name: [deployment("web", "web:1"), old_settings, kept] for name in names}
    desired = {}
    for name in names:
        settings = {"level": "warn"} | ({"flavour": "walnut"} if name == "c008" else {})
        desired[name] = [deployment("web", "web:2"), config("settings", settings), kept]
    running["c007"].append(config("dropped", {}))
    return bench.write_plan(running, desired)


def expect_objects(page: Page, names: list[str]) -> None:
    expect(page.locator(".card:visible .name")).to_have_text(names)


def filters(bench: Bench) -> None:
    page = bench.browser.new_page()
    page.goto(fleet(bench))
    updated = ["Deployment web", "ConfigMap settings"]
    expect_objects(page, ["ConfigMap dropped", *updated])
    expect(page.locator("#targets tbody tr")).to_have_count(CLUSTERS)
    expect(page.locator("#targets tbody th").first).to_have_text("c007")

    page.select_option("[name=kind]", "Deployment")
    expect_objects(page, ["Deployment web"])
    page.select_option("[name=kind]", "")
    page.select_option("[name=deed]", "unchanged")
    expect_objects(page, ["ConfigMap kept"])
    page.select_option("[name=deed]", "notable")
    page.fill("[name=words]", "WALNUT settings")
    expect_objects(page, ["ConfigMap settings"])

    page.get_by_role("button", name="c009").click()
    expect_objects(page, [])
    page.fill("[name=words]", "")
    expect_objects(page, updated)
    expect(page.locator("#dangers li")).to_be_visible()
    expect(page.get_by_text("+ data.level: warn")).to_be_hidden()
    page.get_by_role("button", name="Unfold all").click()
    expect(page.get_by_text("+ data.level: warn")).to_be_visible()
    expect(page.get_by_text("+ data.flavour: walnut")).to_be_hidden()
    page.select_option("[name=cluster]", label="c008")
    expect(page.get_by_text("+ data.flavour: walnut")).to_be_visible()
    page.fill("[name=words]", "walnut")
    expect(page.locator("ins:visible")).to_have_text(["+ data.flavour: walnut"])


def links(bench: Bench) -> None:
    page, address = bench.browser.new_page(), fleet(bench)
    page.goto(f"{address}#ConfigMap/kept")
    expect(page.locator(".card[open] .name")).to_have_text("ConfigMap kept")
    expect(page.locator(".card[open]")).to_be_in_viewport()
    for _ in range(2):
        page.select_option("[name=kind]", "ConfigMap")
        page.get_by_role("link", name="Deployment web").first.click()
        expect(page.get_by_text("image: web:2")).to_be_in_viewport()

    without_script = bench.browser.new_page(java_script_enabled=False)
    without_script.goto(address)
    expect(without_script.locator(".card:visible")).to_have_count(4)


def many_objects(bench: Bench) -> None:
    desired = [config(f"map-{number}", {}) for number in range(1200)]
    page = bench.browser.new_page()
    page.goto(bench.write_plan({"one": []}, {"one": desired}))
    expect(page.locator(".card.shown")).to_have_count(500)
    page.get_by_role("button", name="Show more").click()
    expect(page.locator(".card.shown")).to_have_count(1000)
    page.goto(f"{page.url}#ConfigMap/map-1199")
    expect(page.locator(".card[open]")).to_be_in_viewport()


def escaping(bench: Bench) -> None:
    def objects(value: str) -> list[Json]:
        odd_kind = config(MARKUP, {MARKUP: value}) | {"apiVersion": "a/v1", "kind": MARKUP}
        return [config(MARKUP, {MARKUP: value}), deployment(MARKUP, value), odd_kind]

    address = bench.write_plan(
        {MARKUP: objects("a"), "plain": objects("a")},
        {MARKUP: objects(MARKUP), "plain": objects("a")},
    )
    # Without its policy, so that only the escaping is tested.
    page = bench.browser.new_page(bypass_csp=True)
    events: list[object] = []
    page.on("dialog", lambda dialog: events.append(dialog.message))
    page.on("pageerror", lambda error: events.append(error))
    page.on("request", lambda request: events.append(request.url))
    page.goto(address)
    page.select_option("[name=cluster]", label=MARKUP)
    page.select_option("[name=kind]", MARKUP)
    page.get_by_role("button", name="Unfold all").click()
    expect_objects(page, [f"{MARKUP} {MARKUP}"])
    expect(page.locator(".card:visible ins")).to_contain_text(f": {MARKUP}")
    expect(page.locator("script, img")).to_have_count(1)
    assert events == [address], events

    guarded = bench.browser.new_page()
    guarded.goto(address)
    insert = "() => { try { document.body.innerHTML = '<b>' } catch (error) { return error.name } }"
    assert guarded.evaluate(insert) == "TypeError"


def looks(bench: Bench) -> None:
    page = bench.browser.new_page(viewport={"width": 360, "height": 700})
    page.goto(bench.write_plan({"a": []}, {"a": [deployment("w" * 200, "i" * 200)]}))
    page.get_by_role("button", name="Unfold all").click()
    assert page.evaluate("() => document.documentElement.scrollWidth") == 360
    expect(page.locator("body")).to_have_css("background-color", "rgb(255, 255, 255)")
    page.emulate_media(color_scheme="dark")
    expect(page.locator("body")).to_have_css("background-color", "rgb(16, 20, 25)")


CHECKS: list[Callable[[Bench], None]] = [filters, links, many_objects, escaping, looks]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", type=Path, default=ROOT / "target/debug/driftgate")
    binary = parser.parse_args().binary.resolve()
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        # Chromium's sandbox cannot start as root.
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), chromium_sandbox=os.geteuid() != 0
        )
        for check in CHECKS:
            check(Bench(browser, binary, Path(scratch)))
            print(f"{check.__name__}: passed")


if __name__ == "__main__":
    main()
