"""Stands in for the host of RapidOCR's models: a server on loopback that gives the bundled model under every name."""

import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from projects.ocr.models import rapid
from projects.ocr.models.record import model_hash, model_path


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server, body = self.server, model_path("recogniser").read_bytes()
        server.asked.append(self.path)
        if server.fault == "moved" and not self.path.startswith("/store"):
            self.send_response(302)
            self.send_header("Location", f"/store{self.path}")
            return self.end_headers()
        if server.fault == "missing":
            return self.send_error(404)
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        with suppress(OSError):
            self.wfile.write(body[: len(body) // 2])
            server.may_finish.wait(60)
            if server.fault != "cut":
                self.wfile.write(body[len(body) // 2 : -1] + (b"?" if server.fault == "altered" else body[-1:]))
        return None

    def log_message(self, *arguments):
        pass


@contextmanager
def serving_models(monkeypatch):
    """Every published address then leads here, and every published hash is the bundled model's."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.asked, server.fault, server.may_finish = [], None, threading.Event()
        server.may_finish.set()
        server.address = f"http://127.0.0.1:{server.server_port}"
        listed = {
            name: rapid.Published(f"{server.address}/{name}.onnx", model_hash("recogniser"))
            for name in rapid.published()
        }
        monkeypatch.setattr(rapid, "published", lambda: listed)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        thread = threading.Thread(target=server.serve_forever, args=(0.01,))
        thread.start()
        try:
            yield server
        finally:
            server.may_finish.set()
            server.shutdown()
            thread.join()
