"""Serves a current ClickHouse engine on loopback: each POST's body is a statement.

Arguments: `PORT FOLDER`. It is for tests, and checks no password.
"""

import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Lock
from urllib.parse import parse_qsl, urlsplit

from chdb.session import Session

BINARY = b" FORMAT RowBinary\n"
folder = Path(sys.argv[2])
session = Session(str(folder / "engine"))
turn = Lock()


def run(body: bytes, settings: list[tuple[str, str]]) -> bytes:
    for name, value in settings:
        if name != "wait_end_of_query":
            session.query(f"SET {name} = {int(value)}")
    statement, is_binary, rows = body.partition(BINARY)
    if is_binary:
        # The library takes only text, so the rows go through a file.
        (folder / "rows").write_bytes(rows)
        statement += f" FROM INFILE '{folder / 'rows'}'".encode() + BINARY
    return session.query(statement.decode() or "SELECT 1", "TabSeparated").bytes()


class Handler(BaseHTTPRequestHandler):
    # Clients keep their connections, as they do with the real server.
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        try:
            with turn:
                status, answer = 200, run(body, parse_qsl(urlsplit(self.path).query))
        except Exception as failure:
            status, answer = 500, str(failure).encode()
        self.send_response(status)
        self.send_header("Content-Length", str(len(answer)))
        self.end_headers()
        self.wfile.write(answer)

    do_GET = do_POST


ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Handler).serve_forever()
