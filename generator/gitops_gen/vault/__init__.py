"""Brings Vault in line with the secrets that a site declares."""
