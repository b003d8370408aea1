"""The server's own validation, in the notation of `tables`. Each module's `TYPES` are found by the schema's names."""
