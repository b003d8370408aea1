---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: web, namespace: default}
spec:
  minAvailible: 1
  selector: {matchLabels: {app: web}}
