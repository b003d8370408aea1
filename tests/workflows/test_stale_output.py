WEB = 'image: registry.example.org/web\ntag: "1.0"\nworkloads: {web: {}}\n'


def test_the_patch_brings_stale_output_up_to_date(repo):
    repo.site().app("web", WEB).app("old", WEB).run("render")
    repo.commit()
    repo.git("rm", "-r", "apps/old", "site.lock")
    repo.app("new", WEB).app("web", WEB + "files: {/logo: logo.bin, /a.ini: a.ini}")
    repo.write("apps/web/logo.bin", b"\0\xff\r").write("apps/web/a.ini", b"a \r\nb")
    assert "git apply" in repo.run("render", "--check", "--patch", "render.patch", exits=1).output
    repo.git("apply", "render.patch")
    repo.run("render", "--check", "--patch", "none.patch")
    assert not (repo.root / "none.patch").exists()
