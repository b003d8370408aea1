"""Makes pools from machines."""

from functools import cache
from itertools import combinations
from pathlib import Path

from gitops_gen import model
from gitops_gen.errors import suggest
from gitops_gen.kube import names
from gitops_gen.model.pools import Machine, Pool
from gitops_gen.model.site import Environment
from gitops_gen.model.tree import Map
from gitops_gen.site import reading, shaping
from gitops_gen.site.merging import merge
from gitops_gen.site.validation import Validator


@cache
def catalogue() -> Map:
    return reading.read(Path(model.__file__).resolve().parent, "machines.yaml", [])


def read(env: Environment, validator: Validator) -> None:
    own_machines = env.site.input.map("machines")
    machines = merge(catalogue(), own_machines)
    for name, tree in shaping.things(env.input.map("pools"), ("pools",), validator.refuse):
        at, machine = ("pools", name), tree.get("machine") if isinstance(tree, Map) else None
        if not names.is_dns_label(name):
            validator.refuse(at, f'"{name}" is not a valid name. Use lower-case letters, digits and dashes.')
            continue
        if isinstance(machine, str):
            if machine not in machines:
                validator.refuse((*at, "machine"), f'unknown machine "{machine}". {suggest(machine, machines)}')
                continue
            tree = merge(machines.map(machine), tree)
        if pool := validator.validate(Pool, tree, at):
            env.pools[name] = pool
    _refuse_lookalikes(env)


def check_machines(site_input: Map, validator: Validator) -> None:
    machines = merge(catalogue(), site_input.map("machines"))
    for name in site_input.map("machines").keys() & machines.keys():
        validator.validate(Machine, machines[name], ("machines", name))


def _refuse_lookalikes(env: Environment) -> None:
    """A selector that is part of another pool's selects that pool's nodes too."""
    for (first, one), (second, other) in combinations(env.pools.items(), 2):
        ours, theirs = one.node_selector.items(), other.node_selector.items()
        if (ours <= theirs or theirs <= ours) and not env.is_faulty(("pools", first)):
            message = f'no selector tells pool "{second}" from "{first}". Give each a nodeSelector of its own.'
            env.refuse(("pools", second), message)
