"""The project's own site, judged by the real programs."""


def test_the_api_server_accepts_every_object_of_every_environment(example, judge):
    kinds = {manifest["kind"] for manifest in judge.accept_site(example)}
    assert {"Application", "ApplicationSet", "Deployment", "PersistentVolume", "VaultStaticSecret"} <= kinds


def test_rendering_twice_changes_nothing(example):
    example.run("render")
    assert "nothing changed" in example.run("render").output
    example.run("render", "--check")
