"""A stand-in for a payment service. Usage: LEDGER_TOKEN=... python3 ledger.py [PORT]"""

import json
import os
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

charged: set[str] = set()
lock = threading.Lock()


class Ledger(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_POST(self) -> None:
        self.send_response_only(self.charge(self.rfile.read(int(self.headers["Content-Length"]))))
        self.send_header("Content-Length", "0")
        self.end_headers()

    def charge(self, body: bytes) -> int:
        if self.headers["Authorization"] != f"Bearer {os.environ['LEDGER_TOKEN']}":
            return 401
        try:
            cents = int(json.loads(body)["cents"])
        except (ValueError, KeyError, TypeError):
            return 422
        # Delivery is at least once. A repeat has the same Idempotency-Key, and charges nothing.
        with lock:
            if self.headers["Idempotency-Key"] not in charged:
                charged.add(self.headers["Idempotency-Key"])
                print(f"charged {self.headers['Kafka-Key']} {cents}", flush=True)
        return 200


ThreadingHTTPServer.request_queue_size = 1024
server = ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1]) if sys.argv[1:] else 8080), Ledger)
print(f"http://127.0.0.1:{server.server_port}/charges", flush=True)
server.serve_forever()
