---
group: jobset.x-k8s.io
crds:
  installedBy: [jobset]
  fetchChart: {name: kubeflow-trainer}
kinds:
  JobSet:
    pods:
    - at: spec.replicatedJobs[]
      template: template.spec.template
      replicas: [replicas, template.spec.parallelism]
      completions: template.spec.completions
      batch: true
