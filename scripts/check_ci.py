#!/usr/bin/env python3
"""Lints the workflows, and runs the steps of action.yml and ci/gitlab.yml as their runners would.

Releases come from a server on loopback. cargo, rustup, apk and, in all but the last check,
driftgate are stand-ins that record their arguments. actionlint has to be on PATH.
"""

import json
import os
import re
import shutil
import subprocess
import tempfile
import threading
import tomllib
from collections.abc import Callable
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

import yaml

from benchmark.programs import ROOT, run

TAG = "v" + tomllib.loads((ROOT / "Cargo.toml").read_text())["package"]["version"]
ACTION = yaml.safe_load((ROOT / "action.yml").read_text())
SPEC, TEMPLATE = yaml.safe_load_all((ROOT / "ci/gitlab.yml").read_text())
REPOSITORY = "your-org/driftgate"
ARGS = "--targets-from 'clusters/*' --fail-on refusal,delete,replace"
WORDS = ["--targets-from", "clusters/*", "--fail-on", "refusal,delete,replace"]

RECORD = r"""#!/bin/sh
[ "$1" != completions ] || exit 0
printf '%s\0' "$@" >"$CALLS/${0##*/}"
"""
DRIFTGATE = RECORD + 'printf %s "$DRIFTGATE_TOKEN" >"$CALLS/token"; exit "${STATUS:-0}"'
CARGO = r"""#!/bin/sh
[ "$1" != --version ] || exec echo "cargo ${RUST:-1.100.0}"
printf '%s\0' "$RUSTUP_TOOLCHAIN" >"$CALLS/cargo"
while [ "$1" != --root ]; do shift; done
mkdir "$2/bin" && cp "$PROGRAM" "$2/bin/driftgate"
"""


def write_program(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    path.chmod(0o755)


def commit(folder: Path) -> str:
    git: list[str | Path] = ["git", "-C", folder, "-c", "user.name=a", "-c", "user.email=a@b"]
    run([*git, "init", "--quiet", "--initial-branch=main"])
    run([*git, "add", "--all"])
    run([*git, "commit", "--quiet", "--no-gpg-sign", "--message=change"])
    return run([*git, "rev-parse", "HEAD"]).strip()


class Files(SimpleHTTPRequestHandler):
    def log_message(self, format: str, *args: Any) -> None:
        pass


class Forge:
    """Driftgate's repository and its releases, a project that uses it, and that project's jobs."""

    def __init__(self, folder: Path, url: str) -> None:
        self.folder, self.url = folder, url
        self.source, self.project = folder / "source", folder / "project"
        self.release = folder / REPOSITORY / "releases/download" / TAG
        self.program = folder / "driftgate"
        self.project.mkdir()
        shutil.copytree(ROOT / "ci", self.source / "ci")
        shutil.copy(ROOT / "Cargo.toml", self.source)
        for name in ("Cargo.lock", "examples/requests/a", "migrations/a", "src/a", "templates/a"):
            write_program(self.source / name, "")
        commit(self.source)
        run(["git", "-C", self.source, "update-ref", f"refs/tags/{TAG}", "HEAD"])
        write_program(self.program, DRIFTGATE)
        for name, text in {"cargo": CARGO, "rustup": RECORD, "apk": RECORD}.items():
            write_program(folder / "bin" / name, text)

    def publish(self) -> None:
        run([ROOT / "ci/release.sh", "pack", self.program, self.release])
        run([ROOT / "ci/release.sh", "sum", self.release])

    def begin_job(self) -> dict[str, str]:
        self.log = ""
        for name in ("calls", "temp"):
            shutil.rmtree(self.folder / name, ignore_errors=True)
            (self.folder / name).mkdir()
        path = [one for one in os.get_exec_path() if not (Path(one) / "driftgate").exists()]
        return {
            "PATH": os.pathsep.join([str(self.folder / "bin"), *path]),
            "TMPDIR": str(self.folder / "temp"),
            "CALLS": str(self.folder / "calls"),
            "PROGRAM": str(self.program),
        }

    def shell(self, shell: list[str], script: str, env: dict[str, str]) -> int:
        done = subprocess.run(
            [*shell, "-ec", script], cwd=self.project, env=env, capture_output=True, text=True
        )
        self.log += done.stdout + done.stderr
        return done.returncode

    def called(self, program: str) -> list[str] | None:
        """The arguments of its last call in the last job."""
        record = self.folder / "calls" / program
        return record.read_text().split("\0")[:-1] if record.exists() else None

    def token(self) -> str:
        return (self.folder / "calls/token").read_text()

    def github(self, inputs: dict[str, str], ref: str = "main", **variables: str) -> int:
        temp = self.folder / "temp"
        env = self.begin_job() | {
            "GITHUB_ACTION_PATH": str(self.source),
            "GITHUB_BASE_REF": "main",
            "GITHUB_EVENT_NAME": "pull_request",
            "GITHUB_OUTPUT": str(temp / "output"),
            "GITHUB_PATH": str(temp / "path"),
            "GITHUB_SERVER_URL": self.url,
            "RUNNER_OS": "Linux",
            "RUNNER_TEMP": str(temp),
        }
        env |= variables
        context = {"github.action_repository": REPOSITORY, "github.action_ref": ref}
        if env["GITHUB_EVENT_NAME"] == "merge_group":
            context["github.event.merge_group.base_sha"] = "parent"
        for name, declared in ACTION["inputs"].items():
            context[f"inputs.{name}"] = inputs.get(name, declared.get("default", ""))

        def evaluate(text: str) -> str:
            return re.sub(r"\$\{\{ (\S+) }}", lambda found: context.get(found[1], ""), text)

        for step in ACTION["runs"]["steps"]:
            tests = [test.split(" != ") for test in step.get("if", "").split(" && ") if test]
            if any(f"'{context.get(name, '')}'" == value for name, value in tests):
                continue
            if "uses" in step:
                path = evaluate(step["with"]["path"])
                cached = self.folder / "cache" / evaluate(step["with"]["key"])
                if "/save@" in step["uses"]:
                    shutil.copytree(path, cached)
                elif cached.exists():
                    shutil.copytree(cached, path, dirs_exist_ok=True)
                    context[f"steps.{step['id']}.outputs.cache-hit"] = "true"
                continue
            assert "${{" not in step["run"], "inputs reach a script only through env"
            for name in ("output", "path"):
                (temp / name).write_text("")
            own = {name: evaluate(value) for name, value in step.get("env", {}).items()}
            if status := self.shell(["bash"], step["run"], env | own):
                return status
            env["PATH"] = os.pathsep.join([*(temp / "path").read_text().split(), env["PATH"]])
            for line in (temp / "output").read_text().splitlines():
                name, value = line.split("=", 1)
                context[f"steps.{step['id']}.outputs.{name}"] = value
        return 0

    def gitlab(self, inputs: dict[str, str], ref: str = "main", **variables: str) -> int:
        source = f"{self.url}/{REPOSITORY}.git"
        values = {name: one.get("default") for name, one in SPEC["spec"]["inputs"].items()}
        values |= {"source": source, "ref": ref, "comment": "true"} | inputs

        def evaluate(text: str) -> str:
            return re.sub(r"\$\[\[ inputs\.(\S+) ]]", lambda found: values[found[1]], text)

        (job,) = TEMPLATE.values()
        env = self.begin_job() | dict.fromkeys(job["id_tokens"], "id-token")
        for name, value in job["variables"].items():
            env[name] = evaluate(value if isinstance(value, str) else value["value"])
        env |= {
            "CI_PROJECT_DIR": str(self.project),
            "CI_MERGE_REQUEST_DIFF_BASE_SHA": "branch-point",
            "CI_MERGE_REQUEST_TARGET_BRANCH_SHA": "",
            # The server has only files, so git goes to the folder.
            "GIT_CONFIG_COUNT": "1",
            "GIT_CONFIG_KEY_0": f"url.{self.source.as_uri()}.insteadOf",
            "GIT_CONFIG_VALUE_0": source,
        }
        return self.shell(["sh"], evaluate("\n".join(job["script"])), env | variables)

    def expect(self, status: int, expected: int = 0, message: str = "") -> None:
        assert status == expected and message in self.log, f"exit {status}:\n{self.log}"

    def expect_plan(self, *arguments: str) -> None:
        assert self.called("driftgate") == ["plan", *arguments], self.called("driftgate")


Job = Callable[..., int]


def lints(forge: Forge) -> None:
    """actionlint reads no composite action, so its steps are also linted as a workflow's."""
    workflows = forge.project / ".github/workflows"
    shutil.copytree(ROOT / ".github/workflows", workflows)
    shutil.copy(ROOT / "action.yml", forge.project)
    pages = "".join((ROOT / "docs" / page).read_text() for page in ("guide.md", "install.md"))
    examples = re.findall(r"```yaml\n(name: .*?)```", pages, re.S)
    assert examples
    for number, example in enumerate(examples):
        (workflows / f"{number}.yml").write_text(re.sub(rf"{REPOSITORY}@\S+", "./", example))
    steps = {
        "on": {"workflow_call": {"inputs": {one: {"type": "string"} for one in ACTION["inputs"]}}},
        "jobs": {"action": {"runs-on": "ubuntu-latest", "steps": ACTION["runs"]["steps"]}},
    }
    (workflows / "steps.yml").write_text(json.dumps(steps, indent=1))
    commit(forge.project)
    subprocess.run(["actionlint"], cwd=forge.project, check=True)
    run([ROOT / "ci/release.sh", "check", TAG])
    run([ROOT / "ci/release.sh", "check", TAG + "1"], status=2)


def builds(forge: Forge, job: Job) -> None:
    forge.expect(job({}, STATUS="1"), 1)
    assert forge.called("cargo") == [""] and not forge.called("rustup")
    forge.expect(job({}, TAG), message="comes from source")
    assert forge.called("driftgate") and not forge.called("cargo"), "a failed gate still caches"

    (forge.source / "src/a").write_text("changed")
    commit(forge.source)
    forge.publish()
    forge.expect(job({}, RUST="1.83.0"))
    rustup = forge.called("rustup")
    assert rustup and forge.called("cargo") == [rustup[2]], "a moved branch is built again"


def downloads(forge: Forge, job: Job) -> None:
    forge.publish()
    forge.expect(job({}, TAG))
    assert forge.called("driftgate") and not forge.called("cargo")

    (archive,) = forge.release.glob("*.tar.gz")
    archive.write_bytes(archive.read_bytes() + b"\0")
    forge.expect(job({}, TAG), 2, "does not match its checksum")
    assert not forge.called("driftgate") and not forge.called("cargo")
    archive.unlink()
    forge.expect(job({}, TAG), 2, "cannot download")

    write_program(forge.folder / "bin/driftgate", DRIFTGATE)
    forge.expect(job({}, TAG))
    assert forge.called("driftgate") and not forge.called("cargo")


def inputs(forge: Forge, job: Job) -> None:
    given = {"base": "a", "folder": "-my folder", "render": "", "comment": "false"}
    words = {
        r"""* ~ $HOME $(false) `false` ; a\ b""": "*|~|$HOME|$(false)|`false`|;|a b",
        r"""'' "it's" a'b "c'"d" "\"\d\\" '\' é""": r"""|it's|ab "cd|"\d\|\|é""",
        " a\n\tb \\\n c\n": "a|b|c",
    }
    for text, expected in words.items():
        forge.expect(job(given | {"args": text}))
        forge.expect_plan("--git=a..HEAD", *expected.split("|"), "--", "-my folder")
    forge.expect(job({"args": "'a"}), 2, "never closed")
    forge.expect(job({"comment": "yes"}), 2, "true or false")

    render = 'helm template "$DRIFTGATE_TARGET" .'
    given = {"base": "a..b", "render": render, "server": "url", "comment-key": "key"}
    forge.expect(job(given, DRIFTGATE_TOKEN="stored"))
    flags = [f"--render={render}", "--server=url", f"--comment={job.__name__}", "--comment-key=key"]
    forge.expect_plan("--git=a..b", *flags, "--", ".")
    assert forge.token() == "stored"


def github_events(forge: Forge) -> None:
    forge.expect(forge.github({"args": ARGS, "token": "given"}))
    flags = ["--git=origin/main..HEAD", "--render=auto", "--comment=github"]
    forge.expect_plan(*flags, *WORDS, "--", ".")
    assert forge.token() == "given"
    forge.expect(forge.github({}, GITHUB_EVENT_NAME="merge_group", GITHUB_BASE_REF=""))
    forge.expect_plan("--git=parent..HEAD", "--render=auto", "--", ".")
    forge.expect(forge.github({}, GITHUB_EVENT_NAME="push", GITHUB_BASE_REF=""), 2, "set base")
    forge.expect(forge.github({"install-only": "true"}))
    assert not forge.called("driftgate")


def gitlab_pipelines(forge: Forge) -> None:
    flags = ["--render=auto", "--comment=gitlab", *WORDS, "--", "."]
    forge.expect(forge.gitlab({"args": ARGS}))
    forge.expect_plan("--git=branch-point..HEAD", *flags)
    assert forge.token() == "id-token"
    forge.expect(forge.gitlab({"args": ARGS}, CI_MERGE_REQUEST_TARGET_BRANCH_SHA="tip"))
    forge.expect_plan("--git=tip..HEAD", *flags)
    forge.expect(forge.gitlab({}, CI_MERGE_REQUEST_DIFF_BASE_SHA=""), 2, "set base")


def real_program(forge: Forge, job: Job) -> None:
    (forge.folder / "bin/driftgate").symlink_to(ROOT / "target/debug/driftgate")
    manifests = forge.project / "clusters/eu"
    manifests.mkdir(parents=True)
    for name in ("kept", "dropped"):
        manifest = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name}}
        (manifests / f"{name}.yaml").write_text(json.dumps(manifest))
    base = commit(forge.project)
    run(["git", "-C", forge.project, "update-ref", "refs/remotes/origin/main", base])
    (manifests / "dropped.yaml").unlink()
    commit(forge.project)
    status = job({"args": ARGS, "comment": "false"}, CI_MERGE_REQUEST_DIFF_BASE_SHA=base)
    forge.expect(status, 1, "ConfigMap")


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        server = ThreadingHTTPServer(("127.0.0.1", 0), partial(Files, directory=scratch))
        threading.Thread(target=server.serve_forever, daemon=True).start()

        def new_forge() -> Forge:
            folder = Path(tempfile.mkdtemp(dir=scratch))
            return Forge(folder, f"http://127.0.0.1:{server.server_port}/{folder.name}")

        for check in (lints, github_events, gitlab_pipelines):
            check(new_forge())
            print(f"ok: {check.__name__}")
        for shared in (builds, downloads, inputs, real_program):
            for name in ("github", "gitlab"):
                forge = new_forge()
                shared(forge, getattr(forge, name))
                print(f"ok: {shared.__name__} on {name}")


if __name__ == "__main__":
    main()
