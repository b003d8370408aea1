---
group: autoscaling
kinds:
  HorizontalPodAutoscaler:
    references:
    - {at: spec.scaleTargetRef, to: apps/Deployment, when: {kind: Deployment}}
    - {at: spec.scaleTargetRef, to: apps/StatefulSet, when: {kind: StatefulSet}}
