"""From files to the objects that Argo CD would apply. Start at `builder.Builder`.

Nothing here reads site.yaml, so it works on any repository and on any exported revision of one.
"""
