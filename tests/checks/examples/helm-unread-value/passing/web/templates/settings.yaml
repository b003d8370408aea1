---
apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
data:
  driver: "{{ .Values.driver.enabled }}"
