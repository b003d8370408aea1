"""A YAML file for each API group. A module named like it, with `_` for each dot and dash, holds its `LOGIC`."""
