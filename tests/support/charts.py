"""A chart repository and an OCI registry on loopback."""

import hashlib
import io
import json
import ssl
import tarfile
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from gitops_gen.clients.loopback import HOST


def package(name, version, files):
    contents = {"Chart.yaml": f"apiVersion: v2\nname: {name}\nversion: {version}\n"} | files
    archive = io.BytesIO()
    with tarfile.open(fileobj=archive, mode="w:gz") as tar:
        for path, text in contents.items():
            member = tarfile.TarInfo(f"{name}/{path}")
            member.size = len(text.encode())
            tar.addfile(member, io.BytesIO(text.encode()))
    return archive.getvalue()


def _digest(content):
    return f"sha256:{hashlib.sha256(content).hexdigest()}"


class ChartServer:
    """Serves every chart under any folder, so one server can mirror all repositories."""

    def __init__(self, address):
        self.address, self.files, self.index, self.requests = address, {}, {}, []

    def add(self, name, version, archive):
        self.index.setdefault(name, {})[version] = {"name": name, "version": version, "urls": [f"{name}-{version}.tgz"]}
        entries = {name: list(versions.values()) for name, versions in self.index.items()}
        self.files["index.yaml"] = json.dumps({"apiVersion": "v1", "entries": entries}).encode()
        self.files[f"{name}-{version}.tgz"] = archive

        config = json.dumps({"name": name, "version": version, "apiVersion": "v2"}).encode()
        parts = {"config.v1+json": config, "chart.content.v1.tar+gzip": archive}
        described = [
            {"mediaType": f"application/vnd.cncf.helm.{kind}", "digest": _digest(content), "size": len(content)}
            for kind, content in parts.items()
        ]
        manifest = json.dumps({"schemaVersion": 2, "config": described[0], "layers": described[1:]}).encode()
        self.files |= {f"{name}/blobs/{_digest(content)}": content for content in parts.values()}
        self.files |= {f"{name}/manifests/{reference}": manifest for reference in (version, _digest(manifest))}


@contextmanager
def serve(certificate=None):
    """`certificate` is a file with a key and its certificate."""

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            charts.requests.append(self.path)
            content = next((content for name, content in charts.files.items() if self.path.endswith(f"/{name}")), None)
            self.send_response(404 if content is None else 200)
            self.send_header("Content-Length", str(len(content or b"")))
            if "/manifests/" in self.path:
                self.send_header("Content-Type", "application/vnd.oci.image.manifest.v1+json")
                self.send_header("Docker-Content-Digest", _digest(content or b""))
            self.end_headers()
            return content or b""

        def do_GET(self):
            self.wfile.write(self.do_HEAD())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer((HOST, 0), Handler) as server:
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(certificate)
            server.socket = context.wrap_socket(server.socket, server_side=True)
        charts = ChartServer(f"{HOST}:{server.server_port}")
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield charts
        server.shutdown()
