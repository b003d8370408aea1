"""The MIG layouts that the GPU Operator ships, and the slices that each makes of one GPU."""

from gitops_gen.model.pools import Machine

RECORD = "mig-layouts"
"""The ConfigMap that names each pool's layout, since the node labels that set them are not in Git."""

# Gigabytes in a slice of 1, 1 (with twice the memory), 2, 3, 4 and 7 sevenths of the GPU.
_GIGABYTES = {
    ("a100", 40): (5, 10, 10, 20, 20, 40),
    ("a100", 80): (10, 20, 20, 40, 40, 80),
    ("h100", 80): (10, 20, 20, 40, 40, 80),
    ("h200", 141): (18, 35, 35, 71, 71, 141),
    ("b200", 180): (23, 45, 45, 90, 90, 180),
}
_SEVENTHS = (1, 1, 2, 3, 4, 7)
_SLICES = (7, 4, 3, 2, 1, 1)


def layouts(machine: Machine) -> dict[str, dict[str, int]]:
    """By layout, each profile and how many of it. Empty if the GPU has no MIG that we know."""
    gigabytes = _GIGABYTES.get((machine.gpu_type or "", machine.gpu_memory or 0))
    if not gigabytes:
        return {}
    profiles = [f"{part}g.{size}gb" for part, size in zip(_SEVENTHS, gigabytes, strict=True)]
    even = {f"all-{profile}": {profile: count} for profile, count in zip(profiles, _SLICES, strict=True)}
    return even | {"all-balanced": {profiles[0]: 2, profiles[2]: 1, profiles[3]: 1}}
