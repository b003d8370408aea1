---
group: scheduling.k8s.io
kinds:
  PriorityClass:
    scope: Cluster
    immutable:
    - {field: value, default: 0}
    - {field: preemptionPolicy, default: PreemptLowerPriority}
