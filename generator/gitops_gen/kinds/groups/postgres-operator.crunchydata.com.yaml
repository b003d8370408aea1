---
group: postgres-operator.crunchydata.com
kinds:
  PostgresCluster:
    pods:
    - at: spec.instances[]
      replicas: replicas
      pod:
        affinity: affinity
        tolerations: tolerations
        topologySpreadConstraints: topologySpreadConstraints
        priorityClassName: priorityClassName
      container: {image: $.spec.image, resources: resources}
      claims: [{at: dataVolumeClaimSpec}, {at: walVolumeClaimSpec}]
    holdsData: true
    onDelete: [{risk: destructive, reason: The database is lost.}]
    onChange:
    - field: spec.postgresVersion
      risk: disruptive
      reason: The database goes down to move from {old} to {new}. Take a backup first.
