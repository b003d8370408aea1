---
apiVersion: kueue.x-k8s.io/v1beta2
kind: ResourceFlavor
metadata: {name: services}
spec: {nodeLabels: {pool: services}}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: ResourceFlavor
metadata: {name: h100}
spec: {nodeLabels: {gpu: h100}}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: ClusterQueue
metadata: {name: team}
spec:
  namespaceSelector: {}
  resourceGroups:
  - coveredResources: [cpu]
    flavors:
    - {name: services, resources: [{name: cpu, nominalQuota: 16}]}
    - {name: h100, resources: [{name: cpu, nominalQuota: 100}]}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: LocalQueue
metadata: {name: team}
spec: {clusterQueue: team}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: copy
  labels: {kueue.x-k8s.io/queue-name: team}
spec:
  template:
    spec:
      restartPolicy: Never
      nodeSelector: {gpu: h100}
      containers:
      - name: main
        image: registry.example.org/tools:1
        resources: {requests: {cpu: 1}}
