"""What each kind is and does, said once, so that every command gets the same answer.

`groups/` has a YAML file for each API group, in the form that `description.py` defines, and a Python file for the few
groups that need logic. A repository adds files of the same form in its own `kinds/` folder. `catalogue.py` joins the
two, and the other modules apply a description to one manifest.
"""
