# Where `fetch` finds a CRD that none of an environment's own charts renders: because an operator registers it when it
# starts, or because the cluster has that operator already.
---
# A component's chart, by name: the groups that it defines, and the values with which it renders them.
charts:
  argo-cd: {groups: [argoproj.io]}
  cert-manager: {groups: [cert-manager.io], values: {crds: {enabled: true}}}
  gpu-operator: {groups: [nvidia.com, nfd.k8s-sigs.io]}
  kube-prometheus-stack: {groups: [monitoring.coreos.com]}
  kubeflow-trainer: {groups: [trainer.kubeflow.org, jobset.x-k8s.io]}
  kubestash: {groups: [core.kubestash.com, storage.kubestash.com, addons.kubestash.com]}
  kueue: {groups: [kueue.x-k8s.io]}
  network-operator:
    groups: [mellanox.com, k8s.cni.cncf.io, sriovnetwork.openshift.io]
    values: {sriovNetworkOperator: {enabled: true}}
  operator: {groups: [minio.min.io]}
  slurm-operator: {groups: [slinky.slurm.net], values: {crds: {enabled: true}}}
  vault-secrets-operator: {groups: [secrets.hashicorp.com]}

# Files named <group>_<plural>.yaml, or as `file` says.
# With `chart`, `folder` is for that version of it, and `otherVersions` for the rest.
files:
- folder: https://raw.githubusercontent.com/kubedb/apimachinery/v0.66.0/crds
  chart: kubedb@v2026.7.10
  otherVersions: https://raw.githubusercontent.com/kubedb/installer/{version}/charts/kubedb-crds/crds
  groups:
  - kubedb.com
  - archiver.kubedb.com
  - autoscaling.kubedb.com
  - catalog.kubedb.com
  - gitops.kubedb.com
  - ops.kubedb.com
  - postgres.kubedb.com
  - schema.kubedb.com
- folder: https://raw.githubusercontent.com/stashed/apimachinery/v0.42.1/crds
  chart: stash@v2025.10.17
  otherVersions: https://raw.githubusercontent.com/stashed/installer/{version}/charts/stash-crds/crds
  groups: [stash.appscode.com]
- folder: https://raw.githubusercontent.com/Mellanox/nvidia-k8s-ipam/network-operator-v26.4.1/deploy/crds
  chart: network-operator@26.4.1
  otherVersions: https://raw.githubusercontent.com/Mellanox/nvidia-k8s-ipam/network-operator-v{version}/deploy/crds
  groups: [nv-ipam.nvidia.com]
- folder: https://raw.githubusercontent.com/GoogleCloudPlatform/gke-networking-api/v0.2.0/config/crds
  groups: [networking.gke.io]
- folder: https://raw.githubusercontent.com/openshift/api/3d57b9d93da3052257decca5a58ab09dbb3fc311/security/v1
  groups: [security.openshift.io]
  file: zz_generated.crd-manifests/0000_03_config-operator_01_securitycontextconstraints.crd.yaml
