---
group: trainer.kubeflow.org
crds:
  installedBy: [kubeflow-trainer]
  fetchChart: {name: kubeflow-trainer}
kinds:
  ClusterTrainingRuntime:
    scope: Cluster
  ClusterTrainingRuntime TrainingRuntime:
    pods: []  # a TrainJob makes pods of their templates
  TrainJob:
    pods:  # trainer_kubeflow_org.py merges this with the runtime
    - template: trainer
      partial: true
      replicas: trainer.numNodes
      container: {image: trainer.image, resources: trainer.resourcesPerNode}
      batch: true
    references:
    - at: spec.runtimeRef
      to: trainer.kubeflow.org/ClusterTrainingRuntime
      when: {kind: [ClusterTrainingRuntime, null]}
    - {at: spec.runtimeRef, to: trainer.kubeflow.org/TrainingRuntime, when: {kind: TrainingRuntime}}
    - {at: "spec.trainer.env[].valueFrom.secretKeyRef", to: Secret, keysAt: key}
    - {at: "spec.trainer.env[].valueFrom.configMapKeyRef", to: ConfigMap, keysAt: key}
