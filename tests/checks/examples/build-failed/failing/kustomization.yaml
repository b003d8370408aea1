resources:
- setings.yaml
