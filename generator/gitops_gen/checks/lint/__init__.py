"""The rules of `lint`: what works today and bites later. They pass over what charts render."""
