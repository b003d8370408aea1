"""Names that must lead somewhere: to an object in Git, one that an operator makes, or one that the cluster has."""
