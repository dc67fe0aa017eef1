"""A client for the throwaway API server that scripts/kube starts."""

import http.client
import json
import os
import ssl
from typing import Any
from urllib.parse import urlsplit

Json = Any


class ApiServer:
    def __init__(self) -> None:
        if "KUBE_URL" not in os.environ:
            raise SystemExit("Run this under scripts/kube, which starts the API server.")
        # The server made its own certificate a moment ago, and listens on loopback only.
        context = ssl.create_default_context()
        context.check_hostname = False
        context.verify_mode = ssl.CERT_NONE
        address = urlsplit(os.environ["KUBE_URL"]).netloc
        self.connection = http.client.HTTPSConnection(address, context=context, timeout=60)
        self.last_warnings: list[str] = []

    def call(
        self, method: str, path: str, body: Json = None, content_type: str = "application/json"
    ) -> tuple[int, Json]:
        headers = {
            "Authorization": f"Bearer {os.environ['KUBE_TOKEN']}",
            "Content-Type": content_type,
        }
        # The server reads an apply as YAML, which has no escapes for surrogate pairs.
        payload = None if body is None else json.dumps(body, ensure_ascii=False).encode()
        self.connection.request(method, path, payload, headers)
        try:
            response = self.connection.getresponse()
        except http.client.RemoteDisconnected:
            # The server hangs up on a few odd objects, which is a refusal like any other.
            self.connection.close()
            return 0, {}
        self.last_warnings = response.headers.get_all("Warning", [])
        return response.status, json.loads(response.read())

    def get(self, path: str) -> Json:
        status, body = self.call("GET", path)
        if status != http.HTTPStatus.OK:
            raise SystemExit(f"GET {path} gave {status}: {body}")
        return body

    def minor(self) -> int:
        return int(self.get("/version")["gitVersion"].split(".")[1])


def root_of(api_version: str) -> str:
    return f"/apis/{api_version}" if "/" in api_version else f"/api/{api_version}"
