"""Researchers' jobs. It is no component: `job`, the projects' guides and the Trainer's runtimes build on it.

Start at `manifests.make`, with a `plans.JobRequest`.
"""
