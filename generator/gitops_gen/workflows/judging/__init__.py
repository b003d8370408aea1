"""What `validate` and `lint` share: from what was asked to scopes, and from raw findings to those that people read."""
