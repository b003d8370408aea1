---
group: acid.zalan.do
kinds:
  postgresql:
    pods:
    - replicas: numberOfInstances
      pod: {tolerations: tolerations, priorityClassName: podPriorityClassName}
      container: {image: dockerImage, resources: resources}
      operatorSets: [requests.cpu, requests.memory, limits.cpu, limits.memory]
      claims: [{at: volume, size: size, storageClass: storageClass}]
    holdsData: true
    onDelete: [{risk: destructive, reason: The database is lost.}]
    onChange:
    - field: spec.postgresql.version
      risk: disruptive
      reason: The database goes down to move from {old} to {new}. Take a backup first.
