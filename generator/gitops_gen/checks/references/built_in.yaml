# The objects in every cluster of a distribution, as patterns of Kind/namespace/name or Kind/name.
---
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
