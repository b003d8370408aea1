resources:
- settings.yaml
patches:
- target: {kind: ConfigMap, name: settings}
  patch: |
    - {op: add, path: /data, value: {mode: fast}}
