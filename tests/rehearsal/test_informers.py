"""A real server ends a watch only when it pleases, so these watches are scripted."""

from queue import Queue

import pytest

from gitops_gen.kube import objects
from gitops_gen.rehearsal.informers import Informers
from tests.support.waiting import eventually


class Api:
    def __init__(self):
        self.events, self.listed = Queue(), []

    def watch(self, api_version, kind, only_metadata):
        return iter(self.events.get, None) if kind == "Pod" else ()

    def metadata(self, api_version, kind):
        return self.listed


def pod(name, version=1):
    made = objects.make("v1", "Pod", name, "web")
    made["metadata"]["resourceVersion"] = str(version)
    return made


@pytest.fixture
def api():
    return Api()


@pytest.fixture
def cluster(api):
    informers = Informers(api)
    informers.watch("v1", "Pod")
    for name in "ab":
        api.events.put(("ADDED", pod(name)))
    eventually(lambda: len(informers.all("", "Pod")) == 2)
    yield informers
    informers.stop()
    api.events.put(None)


def test_when_a_watch_ends_only_what_was_deleted_meanwhile_goes(api, cluster):
    api.listed = [pod("a")]
    api.events.put(None)
    eventually(lambda: not cluster.get("", "Pod", "web", "b"))
    assert cluster.all("", "Pod") == [pod("a")]


def test_a_late_answer_brings_back_nothing_older_or_deleted(api, cluster):
    cluster.remember(pod("a", 3))
    api.events.put(("MODIFIED", pod("a", 2)))
    api.events.put(("DELETED", pod("b", 4)))
    eventually(lambda: not cluster.get("", "Pod", "web", "b"))
    cluster.remember(pod("b", 2))
    assert cluster.all("", "Pod") == [pod("a", 3)]
