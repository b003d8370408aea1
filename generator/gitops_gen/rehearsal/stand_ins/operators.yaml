# What a stand-in does with an operator's objects. `catalogue.py` explains the keys.
# A text that is only {a.b} stands for that field of the object, and {now} for the time.
# Each condition also gets a reason, a time and the object's generation.
---
- title: the GPU Operator
  image: gpu-operator
  kinds: [nvidia.com/v1/ClusterPolicy, nvidia.com/v1alpha1/NVIDIADriver]
  status: {state: ready}
  makes:
  - {apiVersion: node.k8s.io/v1, kind: RuntimeClass, metadata: {name: nvidia}, handler: nvidia}

- title: the Network Operator
  image: network-operator
  kinds: [mellanox.com/v1alpha1/NicClusterPolicy]
  status: {state: ready}
  installs_crds: [nv-ipam.nvidia.com]
- title: the Network Operator
  image: network-operator
  kinds: [mellanox.com/v1alpha1/IPoIBNetwork, mellanox.com/v1alpha1/MacvlanNetwork]
  status: {state: ready}

- title: MinIO's operator
  image: operator
  kinds: [minio.min.io/v2/Tenant]
  needs: [{kind: Secret, name: spec.configuration.name}]
  status:
    currentState: Initialized
    availableReplicas: 1
    revision: 0
    syncVersion: v6.0.0
    certificates: {}
    pools: []

- title: KubeDB's provisioner
  image: kubedb-provisioner
  kinds:
  - kubedb.com/v1/MariaDB
  - kubedb.com/v1/MongoDB
  - kubedb.com/v1/MySQL
  - kubedb.com/v1/Postgres
  - kubedb.com/v1/Redis
  needs: [{kind: Secret, name: spec.authSecret.name}]
  status: {phase: Ready, observedGeneration: "{metadata.generation}"}
  unmet: {phase: Provisioning}
  defaults:
    spec:
      healthChecker: {periodSeconds: 10, timeoutSeconds: 10, failureThreshold: 1}
      podTemplate:
        spec:
          containers:
          - name: database
            resizePolicy: [{resourceName: cpu, restartPolicy: NotRequired}]
            securityContext: {runAsNonRoot: true}
  writes: {spec: {authSecret: {activeFrom: "{now}"}}}

- title: KubeStash's operator
  image: kubestash
  kinds: [storage.kubestash.com/v1alpha1/BackupStorage]
  needs: [{kind: Secret, name: spec.storage.s3.secretName}]
  status: {phase: Ready}
  unmet: {phase: NotReady}
- title: KubeStash's operator
  image: kubestash
  kinds: [core.kubestash.com/v1alpha1/BackupConfiguration]
  needs:
  - {kind: storage.kubestash.com/BackupStorage, name: "spec.backends[].storageRef.name"}
  - {kind: Secret, name: "spec.sessions[].repositories[].encryptionSecret.name"}
  defaults: {spec: {sessions: [{sessionHistoryLimit: 1}]}}
  status: {phase: Ready}
  unmet: {phase: NotReady}

- title: Stash's operator
  image: stash-enterprise
  kinds: [stash.appscode.com/v1alpha1/Repository]
  needs: [{kind: Secret, name: spec.backend.storageSecretName}]
- title: Stash's operator
  image: stash-enterprise
  kinds: [stash.appscode.com/v1beta1/BackupConfiguration]
  needs: [{kind: stash.appscode.com/Repository, name: spec.repository.name}]
  status: {phase: Ready}
  unmet: {phase: NotReady}

- title: Kueue
  image: kueue
  kinds: [kueue.x-k8s.io/v1beta2/ResourceFlavor]
- title: Kueue
  image: kueue
  kinds: [kueue.x-k8s.io/v1beta2/ClusterQueue]
  needs: [{kind: kueue.x-k8s.io/ResourceFlavor, name: "spec.resourceGroups[].flavors[].name"}]
  status: {conditions: [{type: Active, status: "True"}]}
  unmet: {conditions: [{type: Active, status: "False"}]}
- title: Kueue
  image: kueue
  kinds: [kueue.x-k8s.io/v1beta2/LocalQueue]
  needs: [{kind: kueue.x-k8s.io/ClusterQueue, name: spec.clusterQueue}]
  status: {conditions: [{type: Active, status: "True"}]}
  unmet: {conditions: [{type: Active, status: "False"}]}

- title: Slurm's operator
  image: slurm-operator
  kinds: [slinky.slurm.net/v1beta1/Controller]
  needs: [{kind: Secret, name: spec.slurmKeyRef.name}, {kind: Secret, name: spec.jwtKeyRef.name}]
- title: Slurm's operator
  image: slurm-operator
  kinds: [slinky.slurm.net/v1beta1/NodeSet]
  needs: [{kind: slinky.slurm.net/Controller, name: spec.controllerRef.name}]
  status: {observedGeneration: "{metadata.generation}", replicas: 1, readyReplicas: 1, selector: "", nodeSetHash: ""}

- title: the Prometheus Operator
  image: prometheus-operator
  kinds: [monitoring.coreos.com/v1/Prometheus, monitoring.coreos.com/v1/Alertmanager]
  status:
    paused: false
    replicas: 1
    availableReplicas: 1
    updatedReplicas: 1
    unavailableReplicas: 0
    conditions: [{type: Available, status: "True"}]

- title: an ingress controller
  kinds: [networking.k8s.io/v1/Ingress]
  status: {loadBalancer: {ingress: [{hostname: ingress.rehearsal.invalid}]}}
- title: a gateway controller
  kinds: [gateway.networking.k8s.io/v1/HTTPRoute, gateway.networking.k8s.io/v1/GRPCRoute]
  needs: [{kind: Service, name: "spec.rules[].backendRefs[].name"}]
  status:
    parents:
    - controllerName: rehearsal.invalid/stand-in
      parentRef: "{spec.parentRefs.0}"
      conditions: [{type: Accepted, status: "True"}, {type: ResolvedRefs, status: "True"}]
  unmet:
    parents:
    - controllerName: rehearsal.invalid/stand-in
      parentRef: "{spec.parentRefs.0}"
      conditions: [{type: Accepted, status: "True"}, {type: ResolvedRefs, status: "False"}]
- title: OpenShift's router
  kinds: [route.openshift.io/v1/Route]
  status: {ingress: [{conditions: [{type: Admitted, status: "True"}]}]}
