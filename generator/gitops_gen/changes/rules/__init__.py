"""The consequences of creating, updating and deleting each kind. Importing a module registers its rules."""

from gitops_gen.changes.rules import applications, data, immutable, nodes, transitions, vault, workloads

__all__ = ["applications", "data", "immutable", "nodes", "transitions", "vault", "workloads"]
