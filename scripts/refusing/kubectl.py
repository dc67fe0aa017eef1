"""Asks kubectl itself, for the applies whose requests only it can make."""

import json
import re
import subprocess
import tempfile
from pathlib import Path

from oracle.api import Json

FILE_NAME = re.compile(r"manifest-(\d+)\.json")
COMPLAINT_START = re.compile(r"^(?=Error from server|error|unable to|resource )", re.MULTILINE)


def complaints(manifests: list[Json], mode: str) -> list[str]:
    """What a dry run says against each manifest, which is nothing if it is accepted."""
    if not manifests:
        return []
    with tempfile.TemporaryDirectory() as folder:
        for number, manifest in enumerate(manifests):
            Path(folder, f"manifest-{number}.json").write_text(json.dumps(manifest))
        flags = ["--server-side", "--force-conflicts"] if mode == "server-side" else []
        command = ["kubectl", "apply", "--dry-run=server", "-oname", "-f.", *flags]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    errors = re.sub(r"(?m)^[Ww]arning: .*\n", "", done.stderr)
    if len(manifests) == 1:
        return [shortened(errors) if done.returncode else ""]
    found = [""] * len(manifests)
    for complaint in COMPLAINT_START.split(errors):
        if named := FILE_NAME.search(complaint):
            found[int(named[1])] = shortened(complaint)
    if found.count("") == len(done.stdout.splitlines()):
        return found
    # Some complaint did not name its file.
    unsure = [number for number, complaint in enumerate(found) if not complaint]
    middle = (len(unsure) + 1) // 2
    for half in (unsure[:middle], unsure[middle:]):
        again = complaints([manifests[number] for number in half], mode)
        for number, complaint in zip(half, again, strict=True):
            found[number] = complaint
    return found


def shortened(complaint: str) -> str:
    """Without the patch and the file's name, which come before the cause."""
    return re.split(r'manifest-\d+\.json": ', complaint)[-1].strip() or "kubectl failed"
