resources:
- https://git.example.org/hpc/bases.git//web?ref=v1.2.3
