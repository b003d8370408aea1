"""From two builds to changes and their risks."""
