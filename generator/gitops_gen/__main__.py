from gitops_gen.cli import main

main(prog_name="gitops-gen")
