"""Times `diff` of one ConfigMap at a quarter of its greatest size and at that size, for each shape of change."""

import json
import random
import resource
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

Data = dict[str, str]
TOOL = str(Path(sys.executable).with_name("gitops-gen"))
GIT = ("git", "-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.org")


def every_other_line(size: int, version: int) -> Data:
    return {"file": "".join(f"host node{n:06}\naddress 10.{version}.{n:06}\n" for n in range(size // 36))}


def repeated_lines(size: int, version: int) -> Data:
    return {"file": "".join(random.Random(version).choices(["on: true\n", "on: null\n", "- item: 1\n"], k=size // 9))}


def shuffled_lines(size: int, version: int) -> Data:
    lines = [f"host node{n:06}\n" for n in range(size // 16)]
    random.Random(version).shuffle(lines)
    return {"file": "".join(lines)}


def one_long_line(size: int, version: int) -> Data:
    return {"file": "first\n" + f'"key":"{version}","token":"a",' * (size // 22)}


def one_long_word(size: int, version: int) -> Data:
    return {"file": f"pass{version}" * (size // 5)}


def secrets_on_each_line(size: int, version: int) -> Data:
    return {"file": f"password: {version}\n  <token>a</token> --api-key b\n" * (size // 43)}


def many_keys(size: int, version: int) -> Data:
    return {f"setting{n:06}": f"value {version}" for n in range(size // 28)}


SHAPES: dict[str, Callable[[int, int], Data]] = {
    shape.__name__.replace("_", " "): shape
    for shape in (
        *(every_other_line, repeated_lines, shuffled_lines, one_long_line),
        *(one_long_word, secrets_on_each_line, many_keys),
    )
}


def cpu_seconds(shape: Callable[[int, int], Data], size: int) -> float:
    """Of one `diff` that writes every format."""
    with tempfile.TemporaryDirectory() as folder:

        def write(version: int) -> None:
            manifest = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "long"}}
            Path(folder, "long.yaml").write_text(json.dumps(manifest | {"data": shape(size, version)}, indent=1))

        def run(*command: str) -> None:
            subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL)

        write(0)
        for arguments in (["init", "-q"], ["add", "."], ["commit", "-qm", "before"]):
            run(*GIT, *arguments)
        write(1)
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        reports = [f"--report=report.{ending}" for ending in ("md", "html", "json")]
        run(TOOL, "diff", "--base", "HEAD", "--path", "long.yaml", *reports)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


if __name__ == "__main__":
    print("| Change | 250 KB | 1 MB |\n| --- | --- | --- |")
    for name, shape in SHAPES.items():
        print(f"| {name} | {cpu_seconds(shape, 250_000):.1f} s | {cpu_seconds(shape, 1_000_000):.1f} s |", flush=True)
