"""Lets `python -m gitops_gen` run the command line."""

from gitops_gen.cli import main

main(prog_name="gitops-gen")
