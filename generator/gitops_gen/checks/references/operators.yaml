# What comes into a cluster without being in Git.
#
# makes: for the kinds of a heading, the objects that their operator makes.
#   kind, name  {a.b} in a name stands for that field of the object, and a name with an absent field is not made
#   namespace   the field that names the namespace, if not the object's own; `fallback` is used where it is absent
#   keys        those of a Secret, if they are known
#   when        a field that must be set; `unless` one that must not
#   sole        the operator does not share it with another maker, or with Git
# registers: for a kind or a chart, the API groups or kinds whose CRDs appear once it runs.
# charts: for a chart that is not at hand, the groups that it has CRDs for, and the objects that others refer to.
---
makes:
  secrets.hashicorp.com/VaultStaticSecret secrets.hashicorp.com/VaultDynamicSecret secrets.hashicorp.com/VaultPKISecret:
  - {kind: Secret, name: "{spec.destination.name}", when: spec.destination.create, sole: true}
  external-secrets.io/ExternalSecret:
  - {kind: Secret, name: "{spec.target.name}"}
  - {kind: Secret, name: "{metadata.name}", unless: spec.target.name}
  bitnami.com/SealedSecret onepassword.com/OnePasswordItem:
  - {kind: Secret, name: "{metadata.name}"}
  isindir.github.com/SopsSecret:
  - {kind: Secret, name: "{spec.secretTemplates[].name}"}
  secrets-store.csi.x-k8s.io/SecretProviderClass:
  - {kind: Secret, name: "{spec.secretObjects[].secretName}"}
  cert-manager.io/Certificate:
  - {kind: Secret, name: "{spec.secretName}"}
  objectbucket.io/ObjectBucketClaim:
  - {kind: Secret, name: "{metadata.name}"}
  - {kind: ConfigMap, name: "{metadata.name}"}
  kubedb.com/Postgres kubedb.com/MySQL kubedb.com/MariaDB kubedb.com/MongoDB kubedb.com/Redis:
  - {kind: Secret, name: "{metadata.name}-auth", keys: [username, password], unless: spec.authSecret.name}
  - {kind: Secret, name: "{spec.authSecret.name}", keys: [username, password], unless: spec.authSecret.externallyManaged}
  - {kind: Service, name: "{metadata.name}", sole: true}
  - {kind: Service, name: "{metadata.name}-pods", sole: true}
  - {kind: Service, name: "{metadata.name}-standby"}
  - {kind: Service, name: "{metadata.name}-stats", when: spec.monitor}
  - {kind: ServiceAccount, name: "{metadata.name}"}
  - {kind: AppBinding, name: "{metadata.name}", sole: true}
  core.kubestash.com/BackupConfiguration:
  - {kind: Repository, name: "{spec.sessions[].repositories[].name}"}
  postgresql.cnpg.io/Cluster:
  - {kind: Secret, name: "{metadata.name}-app"}
  - {kind: Secret, name: "{metadata.name}-superuser"}
  - {kind: Secret, name: "{metadata.name}-ca"}
  - {kind: Service, name: "{metadata.name}-rw"}
  - {kind: Service, name: "{metadata.name}-ro"}
  - {kind: Service, name: "{metadata.name}-r"}
  minio.min.io/Tenant:
  - {kind: Service, name: minio, sole: true}
  - {kind: Service, name: "{metadata.name}-hl"}
  - {kind: Service, name: "{metadata.name}-console"}
  - {kind: Secret, name: "{metadata.name}-tls"}
  monitoring.coreos.com/Prometheus:
  - {kind: Service, name: prometheus-operated}
  monitoring.coreos.com/Alertmanager:
  - {kind: Service, name: alertmanager-operated}
  sriovnetwork.openshift.io/SriovNetwork sriovnetwork.openshift.io/SriovIBNetwork sriovnetwork.openshift.io/OVSNetwork:
  - {kind: NetworkAttachmentDefinition, name: "{metadata.name}", namespace: spec.networkNamespace, sole: true}
  mellanox.com/MacvlanNetwork mellanox.com/IPoIBNetwork mellanox.com/HostDeviceNetwork:
  - kind: NetworkAttachmentDefinition
    name: "{metadata.name}"
    namespace: spec.networkNamespace
    fallback: default
    sole: true
  nvidia.com/ClusterPolicy:
  - {kind: RuntimeClass, name: nvidia}
  project.openshift.io/Project:
  - {kind: Namespace, name: "{metadata.name}"}

registers:
  mellanox.com/NicClusterPolicy: [nv-ipam.nvidia.com]
  kubedb: [kubedb.com, ops.kubedb.com, autoscaling.kubedb.com, archiver.kubedb.com, appcatalog.appscode.com]
  stash: [stash.appscode.com]

charts:
  argo-cd: {groups: [argoproj.io/Application, argoproj.io/ApplicationSet, argoproj.io/AppProject]}
  cert-manager: {groups: [cert-manager.io, acme.cert-manager.io]}
  csi-driver-nfs: {objects: [CSIDriver/nfs.csi.k8s.io]}
  csi-wekafsplugin: {objects: [CSIDriver/csi.weka.io]}
  external-secrets: {groups: [external-secrets.io]}
  gpu-operator: {groups: [nvidia.com, nfd.k8s-sigs.io], objects: [RuntimeClass/nvidia]}
  jobset: {groups: [jobset.x-k8s.io]}
  kube-prometheus-stack: {groups: [monitoring.coreos.com]}
  kubeflow-trainer: {groups: [trainer.kubeflow.org]}
  kubestash: {groups: [core.kubestash.com, storage.kubestash.com]}
  kueue: {groups: [kueue.x-k8s.io], objects: [ClusterRole/kueue-batch-user-role, ClusterRole/kueue-batch-admin-role]}
  network-operator: {groups: [mellanox.com, sriovnetwork.openshift.io, k8s.cni.cncf.io]}
  node-feature-discovery: {groups: [nfd.k8s-sigs.io]}
  sealed-secrets: {groups: [bitnami.com]}
  slurm-operator-crds: {groups: [slinky.slurm.net]}
  vault-secrets-operator: {groups: [secrets.hashicorp.com]}

# In every cluster of a distribution, as patterns of Kind/namespace/name or Kind/name.
builtIn:
  kubernetes:
  - Namespace/default
  - Namespace/kube-system
  - Namespace/kube-public
  - Namespace/kube-node-lease
  - ClusterRole/admin
  - ClusterRole/cluster-admin
  - ClusterRole/edit
  - ClusterRole/view
  - ClusterRole/system:*
  - ConfigMap/*kube-root-ca.crt
  - ConfigMap/*istio-ca-root-cert  # wherever pods ask for it, Istio has put it
  - ConfigMap/kube-system/extension-apiserver-authentication
  - PriorityClass/system-cluster-critical
  - PriorityClass/system-node-critical
  - Role/kube-system/extension-apiserver-authentication-reader
  - Role/kube-system/system:*
  - Service/default/kubernetes
  - Service/kube-system/kube-dns
  - ServiceAccount/default
  - ServiceAccount/*/default
  - ServiceAccount/kube-system/*
  gke:
  - CSIDriver/*.csi.storage.gke.io
  - IngressClass/gce*
  - Network/default
  - RuntimeClass/gvisor
  - StorageClass/standard*
  - StorageClass/premium-rw?
  k3s: [IngressClass/traefik, RuntimeClass/nvidia, StorageClass/local-path]
  oke: [CSIDriver/*.csi.oraclecloud.com, StorageClass/oci, StorageClass/oci-bv]
  rke2: [IngressClass/nginx]
  openshift:
  - "*/openshift*/*"
  - Namespace/openshift*
  - ClusterRole/basic-user
  - ClusterRole/cluster-monitoring-view
  - ClusterRole/cluster-reader
  - ClusterRole/monitoring-*
  - ClusterRole/registry-*
  - ClusterRole/self-provisioner
  - ConfigMap/*openshift-service-ca.crt
  - IngressClass/openshift-default
  - PriorityClass/openshift-user-critical
  - ServiceAccount/*/builder
  - ServiceAccount/*/deployer
