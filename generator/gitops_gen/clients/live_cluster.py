"""A user's real cluster, through their kubeconfig. Every request reads, or is a dry run."""

import json
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

from gitops_gen.clients import process, tools
from gitops_gen.clients.process import ProgramFailed
from gitops_gen.errors import UserError
from gitops_gen.kube import objects
from gitops_gen.kube.objects import Identity, Manifest

_AS_JSON = ("--filename=-", "--output=json", "--show-managed-fields")
_UNKNOWN_KIND = "no matches for kind"


@dataclass
class Answers:
    found: dict[Identity, Manifest] = field(default_factory=dict)
    errors: dict[Identity, str] = field(default_factory=dict)


class LiveCluster:
    def __init__(self, kubeconfig: str | None, context: str | None) -> None:
        """Without either, kubectl's own default applies. Raises UserError unless the cluster answers."""
        named = {"kubeconfig": kubeconfig, "context": context, "request-timeout": "60s"}
        self._options = [f"--{option}={value}" for option, value in named.items() if value]
        try:  # with no context, kubectl would try localhost or the cluster that runs the job
            server = self._run("config", "view", "--minify", "--output=jsonpath={.clusters[0].cluster.server}").decode()
        except ProgramFailed as error:
            remedy = "Name one with --kubeconfig, --context or KUBECONFIG."
            raise UserError(f"There is no cluster to compare with ({_cause(error)}). {remedy}") from None
        try:
            self._run("get", "--raw=/api")
        except ProgramFailed as error:
            raise UserError(f"Could not read the cluster at {server}: {_cause(error)}") from None

    def read(self, manifests: Sequence[Manifest]) -> Answers:
        """What the cluster has of these. An object of a kind that it does not know is simply absent."""
        answers = self._ask(("get", "--ignore-not-found"), [_reference(each) for each in manifests])
        answers.errors = {name: error for name, error in answers.errors.items() if _UNKNOWN_KIND not in error}
        return answers

    def predict(self, manifests: Sequence[Manifest]) -> Answers:
        """What each would be after Argo CD had applied it."""
        options = ("--server-side", "--force-conflicts", "--field-manager=argocd-controller", "--validate=false")
        return self._ask(("apply", "--dry-run=server", *options), manifests)

    def kinds(self, *, only_namespaced: bool) -> tuple[list[str], str]:
        """Those that can be listed, as `plural.group`, and why some may be missing."""
        scope = ["--namespaced=true"] if only_namespaced else []
        return self._lines("api-resources", "--verbs=list,patch", "--output=name", *scope)

    def marked(self, kinds: Sequence[str], namespace: str | None, annotation: str) -> tuple[list[list[str]], str]:
        """The apiVersion, kind, namespace, name and annotation of each object, and why some may be missing."""
        escaped = annotation.replace(".", r"\.")
        columns = (".apiVersion", ".kind", ".metadata.namespace", ".metadata.name", f".metadata.annotations.{escaped}")
        template = "{range .items[*]}" + '{"\\t"}'.join(f"{{{column}}}" for column in columns) + '{"\\n"}{end}'
        where = f"--namespace={namespace}" if namespace else "--all-namespaces"
        lines, error = self._lines("get", ",".join(kinds), where, f"--output=jsonpath={template}")
        return [row for line in lines if len(row := line.split("\t")) == len(columns) and row[-1]], error

    def _ask(self, verb: Sequence[str], manifests: Sequence[Manifest]) -> Answers:
        """kubectl does not say which object an error is about, so a batch that fails is split: by kind, then fully."""
        answers = Answers()

        def attempt(batch: Sequence[Manifest]) -> Sequence[Manifest]:
            error = ""
            try:
                output = self._run(*verb, *_AS_JSON, stdin="\n".join(map(json.dumps, batch)).encode())
            except ProgramFailed as failure:
                output, error = failure.stdout, failure.stderr
            printed = json.loads(output or b'{"items": []}')
            answers.found |= {objects.identity(each): each for each in printed.get("items", [printed])}
            unanswered = [each for each in batch if error and objects.identity(each) not in answers.found]
            one_kind = len({(each["apiVersion"], each["kind"]) for each in batch}) == 1
            if len(batch) > 1 and not (one_kind and _UNKNOWN_KIND in error):
                return unanswered
            answers.errors |= dict.fromkeys(map(objects.identity, unanswered), error)
            return []

        splits: tuple[Callable[[Manifest], object], ...] = (lambda each: None, objects.group_kind, objects.identity)
        with ThreadPoolExecutor(4) as pool:
            for split in splits:
                batches: dict[object, list[Manifest]] = {}
                for manifest in manifests:
                    batches.setdefault(split(manifest), []).append(manifest)
                manifests = [each for failed in pool.map(attempt, batches.values()) for each in failed]
        answers.errors |= dict.fromkeys(map(objects.identity, manifests), "the cluster did not answer")
        return answers

    def _lines(self, *arguments: str) -> tuple[list[str], str]:
        try:
            return self._run(*arguments).decode().splitlines(), ""
        except ProgramFailed as error:
            return error.stdout.decode().splitlines(), _cause(error)

    def _run(self, *arguments: str, stdin: bytes = b"") -> bytes:
        command = [str(tools.require("kubectl")), *self._options, *arguments]
        return process.run(command, stdin=stdin, env={"KUBERC": "off"}, timeout=900)


def _reference(manifest: Manifest) -> Manifest:
    _, kind, namespace, name = objects.identity(manifest)
    return objects.make(manifest["apiVersion"], kind, name, namespace or None)


def _cause(error: ProgramFailed) -> str:
    return (error.stderr.splitlines() or ["no answer"])[-1].removeprefix("error: ")
