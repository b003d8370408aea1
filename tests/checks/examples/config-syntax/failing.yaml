---
apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
data:
  settings.json: '{"debug": true,}'
