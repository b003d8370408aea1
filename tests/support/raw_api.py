"""Server-side apply over HTTP, for tests that make hundreds of requests: kubectl takes a tenth of a second each."""

import requests


class RawApi:
    def __init__(self, plane):
        self.plane, self._stored, self._plurals = plane, [], {}
        self._session = requests.Session()
        self._session.trust_env, self._session.verify = False, str(plane.credentials.certificate)
        self._session.headers["Authorization"] = f"Bearer {plane.credentials.token}"

    def apply(self, manifest, suffix=""):
        options = {"fieldManager": "argocd-controller", "force": "true"}
        headers = {"Content-Type": "application/apply-patch+yaml"}
        return self._session.patch(self._url(manifest) + suffix, json=manifest, params=options, headers=headers)

    def store(self, manifest):
        answer = self.apply(manifest)
        assert answer.ok, answer.text
        self._stored.append(self._url(manifest))

    def clean_up(self):
        for url in reversed(self._stored):
            self._session.delete(url)

    def _url(self, manifest):
        version, kind, metadata = manifest["apiVersion"], manifest["kind"], manifest["metadata"]
        group = f"{self.plane.url}/{'api' if version == 'v1' else 'apis'}/{version}"
        if (version, kind) not in self._plurals:
            listed = self._session.get(group).json()["resources"]
            self._plurals |= {(version, each["kind"]): each["name"] for each in listed if "/" not in each["name"]}
        namespace = f"/namespaces/{metadata['namespace']}" if "namespace" in metadata else ""
        return f"{group}{namespace}/{self._plurals[version, kind]}/{metadata['name']}"
