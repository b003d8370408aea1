---
group: scheduling.k8s.io
kinds:
  PriorityClass:
    scope: Cluster
    immutable:
    - {field: value}
    - {field: preemptionPolicy}
