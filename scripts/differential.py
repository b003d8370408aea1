"""Measures how often `validate` and a real kube-apiserver agree. See docs/accuracy.md."""

import argparse
import sys
from collections import Counter
from pathlib import Path

from gitops_gen.rehearsal import control_plane
from tests.differential import comparison


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--count", type=int, default=10_000, help="of mutations")
    parser.add_argument("--manifests", type=Path, default=comparison.SEEDS, help="a folder of valid manifests")
    parser.add_argument("--crds", type=Path, default=comparison.SEEDS, help="a folder of CRDs for them")
    options = parser.parse_args()
    crds = [each for each in comparison.read(options.crds) if each["kind"] == "CustomResourceDefinition"]
    with control_plane.start(controllers=False) as plane:
        server, manifests = comparison.Server(plane), comparison.read(options.manifests)
        cases = list(comparison.compare(server, manifests, seed=options.seed, count=options.count, crds=crds))

    missed = [case for case in cases if case.refused and not case.ours]
    wrong = [case for case in cases if case.accepted and case.ours]
    for title, own in (("MISSED", missed), ("WRONGLY REFUSED", wrong)):
        for case in own:
            print(title, case)
    refused = Counter(case.mutation for case in cases if case.refused)
    accepted = Counter(case.mutation for case in cases if case.accepted)
    print(f"\n{'class':8} {'refused':>8} {'missed':>8} {'accepted':>8} {'wrongly refused':>16}")
    for name in refused | accepted:
        faults = [sum(case.mutation == name for case in own) for own in (missed, wrong)]
        print(f"{name:8} {refused[name]:8} {faults[0]:8} {accepted[name]:8} {faults[1]:16}")
    caught = 1 - len(missed) / refused.total()
    seeds = [case.manifest["kind"] for case in cases if case.mutation == "none" and case.accepted]
    print(
        f"\nKubernetes {server.version}: {options.count} mutations of {len(seeds)} manifests, {len(set(seeds))} kinds"
    )
    print(f"caught {refused.total() - len(missed)} of {refused.total()} refusals ({caught:.2%})")
    print(f"wrongly refused {len(wrong)} of {accepted.total()} accepted")
    print(f"left out {len(cases) - refused.total() - accepted.total()} that got no verdict on the object itself")
    return 1 if wrong or caught < 0.95 else 0


if __name__ == "__main__":
    sys.exit(main())
