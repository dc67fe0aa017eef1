"""One tenant's clients, and a tally of what became of their requests."""

import http.client
import json
import select
import threading
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import closing, contextmanager

from benchmark.programs import Server

from .inputs import Request

OK = "200"
LEFT = "left before the answer"
SOCKET_SECONDS = 300
SLOW_BYTES_A_SECOND = 1 << 20


class Tenant:
    def __init__(self, server: Server, token: str) -> None:
        self.server, self.token = server, token
        self.outcomes: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self.longest_seconds: defaultdict[str, float] = defaultdict(float)
        self.lock = threading.Lock()

    def note(self, name: str, outcome: str) -> None:
        with self.lock:
            self.outcomes[name][outcome] += 1

    @contextmanager
    def connection(self, name: str) -> Iterator[http.client.HTTPConnection]:
        """A connection that breaks is an outcome too."""
        opened = http.client.HTTPConnection("127.0.0.1", self.server.port, timeout=SOCKET_SECONDS)
        try:
            with closing(opened):
                yield opened
        except (OSError, http.client.HTTPException) as error:
            self.note(name, type(error).__name__)

    def send(self, connection: http.client.HTTPConnection, request: Request) -> None:
        headers = {"Authorization": f"Bearer {self.token}", **request.headers}
        method = "GET" if request.body is None else "POST"
        connection.request(method, request.route, request.body, headers)

    def note_status(self, name: str, response: http.client.HTTPResponse) -> bool:
        is_ok = response.status == http.HTTPStatus.OK
        self.note(name, OK if is_ok else f"{response.status} {json.load(response)['code']}")
        return is_ok

    def call(self, name: str, request: Request) -> bytes | None:
        """Gives the answer, unless the request is refused."""
        started, answer = time.monotonic(), None
        with self.connection(name) as connection:
            self.send(connection, request)
            response = connection.getresponse()
            if self.note_status(name, response):
                answer = response.read()
        with self.lock:
            self.longest_seconds[name] = max(self.longest_seconds[name], time.monotonic() - started)
        return answer

    def dawdle(self, name: str, request: Request, seconds: float, reads: bool = False) -> None:
        """Reads the answer slowly or not at all, and leaves after so many seconds."""
        until = time.monotonic() + seconds
        with self.connection(name) as connection:
            self.send(connection, request)
            arrival = select.poll()
            arrival.register(connection.sock, select.POLLIN)
            if not arrival.poll(1000 * max(0, until - time.monotonic())):
                self.note(name, LEFT)
                return
            response = connection.getresponse()
            is_ok = self.note_status(name, response)
            while is_ok and time.monotonic() < until:
                time.sleep(1)
                response.read(SLOW_BYTES_A_SECOND if reads else 0)

    def report(self) -> Iterator[str]:
        for name, outcomes in self.outcomes.items():
            counts = ", ".join(f"{count} × {what}" for what, count in sorted(outcomes.items()))
            longest = self.longest_seconds.get(name)
            yield f"  {name}: {counts}" + (f"; at most {longest:.2f} s" if longest else "")
