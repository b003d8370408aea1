"""What the API server refuses, in the order in which it looks: the kind, the shape of the object, then its values."""
