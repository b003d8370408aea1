import os
from contextlib import ExitStack
from pathlib import Path

import pytest

from gitops_gen.rehearsal import control_plane
from tests.support import gitlab as gitlab_server
from tests.support import installation, isolation
from tests.support import vault as vault_support
from tests.support.cluster import Judge
from tests.support.kubectl import PlaneWithKubectl
from tests.support.repository import Repository
from tests.support.upstream import VARIABLE, Upstream


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="count a skipped test as a failed one")


def pytest_configure(config):
    """Before collection, since modules look for programs as they are imported."""
    stack = ExitStack()
    stack.enter_context(isolation.empty_home())
    config.add_cleanup(stack.close)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and item.config.getoption("--no-skips"):
        report.outcome, report.longrepr = "failed", f"skipped: {report.longrepr}"
    return report


@pytest.fixture(scope="session", autouse=True)
def _own_cache(tmp_path_factory):
    """No test sees the charts and builds of the person who runs it."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GITOPS_GEN_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture
def repo(tmp_path_factory):
    return Repository(tmp_path_factory.mktemp("site"))


@pytest.fixture
def example(tmp_path_factory):
    return Repository.example(tmp_path_factory.mktemp("example"))


@pytest.fixture(scope="session")
def upstream():
    if not os.environ.get(VARIABLE):
        pytest.skip(f"set {VARIABLE} to a folder of upstream CRDs and chart values; see docs/architecture.md")
    return Upstream(Path(os.environ[VARIABLE]))


@pytest.fixture(scope="session")
def api_server():
    """Shared by all tests of a process, with no controllers. Store things only in namespaces of your own."""
    with control_plane.start(controllers=False) as plane:
        yield PlaneWithKubectl(**vars(plane))


@pytest.fixture(scope="session")
def judge(upstream, api_server):
    return Judge(api_server, upstream)


@pytest.fixture
def gitlab(tmp_path_factory):
    with gitlab_server.serve(tmp_path_factory.mktemp("gitlab")) as server:
        yield server


@pytest.fixture(scope="session")
def vault_server(tmp_path_factory):
    with vault_support.start(tmp_path_factory.mktemp("vault")) as server:
        yield server


@pytest.fixture
def vault(vault_server, monkeypatch):
    """An empty Vault, which commands reach with a root token."""
    monkeypatch.setenv("VAULT_ADDR", vault_server.url)
    monkeypatch.setenv("VAULT_TOKEN", vault_support.ROOT_TOKEN)
    vault_server.empty()
    return vault_server


@pytest.fixture(scope="session")
def source_repository(tmp_path_factory):
    return installation.source_repository(tmp_path_factory.mktemp("source"))


@pytest.fixture(scope="session")
def wheel(source_repository):
    return installation.build_wheel(source_repository)


@pytest.fixture(scope="session")
def live_cluster():
    """With controllers, which fill in tokens, make pods and empty namespaces. What a test stores stays."""
    with control_plane.start() as plane:
        yield PlaneWithKubectl(**vars(plane))
