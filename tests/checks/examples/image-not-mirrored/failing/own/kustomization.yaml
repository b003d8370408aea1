---
resources: [pod.yaml]
