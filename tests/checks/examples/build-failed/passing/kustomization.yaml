resources:
- settings.yaml
