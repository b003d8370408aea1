"""Output formats for findings and changes."""
