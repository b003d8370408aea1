"""The consequences of creating, updating and deleting each kind. Importing a module registers its rules."""

from gitops_gen.changes.rules import applications, claims, described, immutable, nodes, transitions, vault, workloads

__all__ = ["applications", "claims", "described", "immutable", "nodes", "transitions", "vault", "workloads"]
