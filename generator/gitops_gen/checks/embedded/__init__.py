"""Text inside objects and Helm values, which no schema looks into."""
