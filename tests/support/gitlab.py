"""A server on loopback that follows GitLab's documented API, as far as we use it, and serves a real Git repository."""

import base64
import json
import os
import re
import ssl
import subprocess
import threading
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, urlencode, urlsplit

from gitops_gen.rehearsal import credentials

TOKEN, JOB_TOKEN = "glpat-s3cret-for-tests", "job-token-for-tests"
BOT, PROJECT_ID, PROJECT_PATH = 7, 42, "hpc/site"


@dataclass
class GitLab:
    folder: Path
    address: str = ""
    certificate: Path | None = None
    """With TLS: its own authority."""
    notes: list = field(default_factory=list)
    """Of merge request 1. One with `hidden` is dropped after paging, as GitLab drops what the reader may not see."""
    merge_requests: list = field(default_factory=list)
    head: str = "a" * 40
    external_url: str | None = None
    """What GitLab takes for its own address, in links; by default the real one."""
    answers: list = field(default_factory=list)
    """Status, body and headers for the next requests, in place of the usual ones."""
    writes: list = field(default_factory=list)

    @property
    def api(self):
        return f"{self.address}/api/v4"

    @property
    def repository(self):
        return self.folder / f"{PROJECT_PATH}.git"

    def host(self, repo):
        """Takes a repository's main branch, and becomes its origin as a job sees it: with a token that only reads."""
        repo.git("clone", "--bare", ".", self.repository)
        address = self.address.replace("//", f"//gitlab-ci-token:{JOB_TOKEN}@")
        repo.git("remote", "add", "origin", f"{address}/{PROJECT_PATH}.git")

    def git(self, *arguments):
        return subprocess.check_output(["git", *arguments], cwd=self.repository, text=True).strip()

    def variables(self):
        """Those of a pipeline for merge request 1."""
        return {
            "GITLAB_TOKEN": TOKEN,
            "CI_API_V4_URL": self.api,
            "CI_COMMIT_SHA": self.head,
            "CI_DEFAULT_BRANCH": "main",
            "CI_MERGE_REQUEST_IID": "1",
            "CI_MERGE_REQUEST_PROJECT_ID": str(PROJECT_ID),
            "CI_MERGE_REQUEST_SOURCE_PROJECT_ID": str(PROJECT_ID),
            "CI_MERGE_REQUEST_SOURCE_BRANCH_NAME": "change",
            "CI_MERGE_REQUEST_SOURCE_BRANCH_SHA": "",
        }

    def add_note(self, body, author=BOT, **more):
        self.notes.append({"id": len(self.notes) + 1, "body": body, "author": {"id": author}, **more})
        return self.notes[-1]

    def answer(self, method, path, query, headers, body):
        if not path.startswith("/api/v4/"):
            return self._serve_git(method, path, query, headers, body)
        if self.answers:
            return self.answers.pop(0)
        if headers.get("PRIVATE-TOKEN") != TOKEN:
            return 401, {"message": "401 Unauthorized"}, {}
        if method != "GET":
            self.writes.append(method)
        is_form = "urlencoded" in headers.get("Content-Type", "")
        sent = dict(parse_qsl(body.decode())) if is_form else json.loads(body or "{}")
        path = path.removeprefix("/api/v4")
        route = path.replace(f"/projects/{PROJECT_ID}", "").replace("/projects/hpc%2Fsite", "")
        return self._serve_api(method, route.split("/")[1:], dict(parse_qsl(query)), sent)

    def _serve_api(self, method, route, query, sent):
        match method, *route:
            case "GET", "user":
                return 200, {"id": BOT}, {}
            case ("GET",):
                return 200, {"id": PROJECT_ID, "default_branch": "main"}, {}
            case "GET", "merge_requests", "1":
                return 200, {"iid": 1, "sha": self.head}, {}
            case "GET", "merge_requests", "1", "notes":
                return self._page(route, self.notes if query.get("sort") == "asc" else self.notes[::-1], query)
            case _, "merge_requests", "1", "notes", *_ if not 0 < len(sent["body"].strip()) <= 10**6:
                return 400, {"message": {"note": ["is blank or too long"]}}, {}
            case "POST", "merge_requests", "1", "notes":
                return 201, self.add_note(sent["body"]), {}
            case "PUT", "merge_requests", "1", "notes", number:
                if (note := self.notes[int(number) - 1])["author"]["id"] != BOT:
                    return 403, {"message": "403 Forbidden"}, {}
                note["body"] = sent["body"]
                return 200, note, {}
            case "GET", "merge_requests":
                keys = query.keys() & {"state", "source_branch", "target_branch"}
                return self._page(
                    route, [each for each in self.merge_requests if all(each[k] == query[k] for k in keys)], query
                )
            case "POST", "merge_requests":
                self.git("rev-parse", sent["source_branch"], sent["target_branch"], "--")
                iid = len(self.merge_requests) + 1
                made = {"iid": iid, "state": "opened", "project_id": PROJECT_ID, "source_project_id": PROJECT_ID}
                self.merge_requests.append(sent | made | {"web_url": f"{self.address}/-/merge_requests/{iid}"})
                return 201, self.merge_requests[-1], {}
            case "PUT", "merge_requests", number:
                self.merge_requests[int(number) - 1].update(sent)
                return 200, self.merge_requests[int(number) - 1], {}
        return 404, {"message": "404 Not Found"}, {}

    def _page(self, route, records, query):
        page, size = int(query.get("page", 1)), min(int(query.get("per_page", 20)), 100)
        shown = [record for record in records[(page - 1) * size : page * size] if not record.get("hidden")]
        if page * size >= len(records):
            return 200, shown, {}
        url = f"{self.external_url or self.address}/api/v4/projects/{PROJECT_ID}/{'/'.join(route)}"
        return 200, shown, {"Link": f'<{url}?{urlencode(query | {"page": page + 1})}>; rel="next"'}

    def _serve_git(self, method, path, query, headers, body):
        password = base64.b64decode(headers.get("Authorization", " ").split(" ")[1]).decode().partition(":")[2]
        if password not in (TOKEN, JOB_TOKEN):
            return 401, b"", {"WWW-Authenticate": 'Basic realm="GitLab"'}
        if password != TOKEN and "git-receive-pack" in path + query:
            return 403, b"", {}
        env = {
            "PATH": os.environ["PATH"],
            "GIT_PROJECT_ROOT": self.folder,
            "GIT_HTTP_EXPORT_ALL": "1",
            "REMOTE_USER": "bot",
            "REQUEST_METHOD": method,
            "PATH_INFO": path,
            "QUERY_STRING": query,
            "CONTENT_TYPE": headers.get("Content-Type", ""),
            "HTTP_CONTENT_ENCODING": headers.get("Content-Encoding", ""),
        }
        head, _, content = subprocess.check_output(["git", "http-backend"], input=body, env=env).partition(b"\r\n\r\n")
        return 200, content, dict(re.findall(r"(Content-Type): (\S+)", head.decode()))


@contextmanager
def serve(folder, *, tls=False):
    gitlab = GitLab(folder)

    class Handler(BaseHTTPRequestHandler):
        def respond(self):
            url, body = urlsplit(self.path), self.rfile.read(int(self.headers.get("Content-Length", 0)))
            status, content, headers = gitlab.answer(self.command, url.path, url.query, self.headers, body)
            self.send_response(status)
            for header in headers.items():
                self.send_header(*header)
            if not isinstance(content, bytes):
                content = json.dumps(content).encode()
                self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            self.wfile.write(content)

        do_GET = do_POST = do_PUT = respond

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        gitlab.address = f"http://127.0.0.1:{server.server_port}"
        if tls:
            made, context = credentials.create(folder), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(made.certificate, made.key)
            server.socket = context.wrap_socket(server.socket, server_side=True)
            gitlab.address, gitlab.certificate = gitlab.address.replace("http", "https"), made.certificate
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield gitlab
        finally:
            server.shutdown()
