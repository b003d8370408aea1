password: example
