"""The use cases: each joins several of the packages below."""
