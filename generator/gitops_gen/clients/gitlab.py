"""The doorway to GitLab's REST API. The token travels in a header, and only to the server that it is meant for."""

import os
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, quote, urlsplit

import requests

from gitops_gen.clients import downloads
from gitops_gen.errors import UserError

TOKEN_VARIABLE = "GITLAB_TOKEN"
_ATTEMPTS = 5
_LONGEST_WAIT = 120
_TIMEOUT = 30
_REMEDIES = {
    401: f"{TOKEN_VARIABLE} is wrong or has expired. Make a new access token.",
    403: f"Give {TOKEN_VARIABLE} the scope api and the role Developer.",
    404: f"Check that {TOKEN_VARIABLE} is an access token of a member of the project, not a job token.",
}


def token() -> str | None:
    found = os.environ.get(TOKEN_VARIABLE, "").strip()
    if not re.fullmatch(r"[!-~]*", found):  # requests would quote the value in its error
        raise UserError(f"{TOKEN_VARIABLE} holds spaces or other characters that no token has. Set it again.")
    return found or None


@contextmanager
def authorities(private: Path | None = None) -> Iterator[Path | None]:
    """What to trust, if the site or the job names an authority. Else None: each program keeps its own settings."""
    if private or os.environ.get(downloads.JOB_CA_VARIABLE):
        with downloads.authorities(private) as bundle:
            yield bundle
    else:
        yield None


@dataclass(frozen=True)
class Project:
    api: str
    """As in https://gitlab.example.org/api/v4."""
    id: str
    """Its number, or `group/name`."""
    token: str = field(repr=False)
    trusted: Path | None = None
    """From `authorities`."""

    def describe(self) -> Any:
        return self._call("GET", self._path()).json()

    def merge_request(self, iid: str) -> Any:
        return self._call("GET", self._path("merge_requests", iid)).json()

    def keep_note(self, iid: str, marker: str, text: str) -> None:
        """Updates our note that starts with the marker, or posts the first. Anybody can write a marker."""
        me, path, body = (
            self._call("GET", "/user").json()["id"],
            self._path("merge_requests", iid, "notes"),
            marker + text,
        )
        notes = self._pages(path, {"order_by": "created_at", "sort": "asc"})
        ours = next((note for note in notes if note["author"]["id"] == me and note["body"].startswith(marker)), None)
        if ours is None:
            self._call("POST", path, json={"body": body})
        elif ours["body"].strip() != body.strip():
            self._call("PUT", f"{path}/{ours['id']}", json={"body": body})

    def keep_merge_request(self, source: str, target: str, title: str, description: str) -> str:
        """Updates the open merge request between these branches, or opens one. Returns its address."""
        path, branches = self._path("merge_requests"), {"source_branch": source, "target_branch": target}
        text = {"title": title, "description": description}
        found = self._pages(path, branches | {"state": "opened"})
        # A fork can have a branch of the same name.
        if ours := next((each for each in found if each["source_project_id"] == each["project_id"]), None):
            answer = self._call("PUT", f"{path}/{ours['iid']}", json=text)
        else:
            answer = self._call("POST", path, json=branches | text | {"remove_source_branch": True})
        return str(answer.json()["web_url"])

    def _path(self, *parts: str) -> str:
        return "/projects/" + "/".join(quote(part, safe="") for part in (self.id, *parts))

    def _pages(self, path: str, query: dict[str, str]) -> Iterator[Any]:
        """GitLab drops hidden records after paging, so only the headers tell which page is the last."""
        query = query | {"per_page": "100"}
        while True:
            answer = self._call("GET", path, params=query)
            yield from answer.json()
            if link := answer.links.get("next"):
                query = query | dict(parse_qsl(urlsplit(link["url"]).query))
            elif page := answer.headers.get("x-next-page"):
                query = query | {"page": page}
            else:
                return

    def _call(self, method: str, path: str, **options: Any) -> requests.Response:
        url, headers = self.api.rstrip("/") + path, {"PRIVATE-TOKEN": self.token}
        options["verify"] = str(self.trusted) if self.trusted else True
        for attempt in range(1, _ATTEMPTS + 1):
            try:
                # A redirect would carry the token to wherever it points.
                answer = requests.request(
                    method, url, headers=headers, timeout=_TIMEOUT, allow_redirects=False, **options
                )
            except requests.exceptions.SSLError as error:
                remedy = f"If its authority is a private one, name that PEM file in {downloads.JOB_CA_VARIABLE}."
                raise UserError(f"Could not verify GitLab at {self.api}: {error}. {remedy}") from None
            except requests.RequestException as error:
                raise UserError(f"Could not reach GitLab at {self.api}: {error}") from None
            if answer.status_code != 429 or attempt == _ATTEMPTS:
                break
            asked = answer.headers.get("Retry-After", "")
            time.sleep(min(int(asked) if asked.isdecimal() else 2**attempt, _LONGEST_WAIT))
        with suppress(requests.JSONDecodeError):
            said = answer.json()
            if answer.status_code in (200, 201):
                return answer
            reason = said.get("message") or said.get("error") if isinstance(said, dict) else said
            refusal = f"GitLab refused {method} {path} with {answer.status_code}: {reason}."
            raise UserError(f"{refusal} {_REMEDIES.get(answer.status_code, '')}".strip())
        raise UserError(f"{url} answered {answer.status_code}, and not as GitLab's API does. Check that address.")
