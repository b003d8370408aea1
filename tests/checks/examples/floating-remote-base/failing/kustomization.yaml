resources:
- https://git.example.org/hpc/bases.git//web?ref=main
