"""How Argo CD behaves, said once, so that every command predicts the same.

It follows the version in `versions.PINNED`, quirks included, and `make live` compares it with that real program. The
functions take plain manifests of any shape: what is malformed counts as absent, and the checks report it.
"""
