"""Kinds that have no namespace. A manifest does not say so, and a CRD is not always at hand."""

_CLUSTER_SCOPED = {
    "": "Namespace Node PersistentVolume",
    "admissionregistration.k8s.io": """MutatingAdmissionPolicy MutatingAdmissionPolicyBinding
        MutatingWebhookConfiguration ValidatingAdmissionPolicy ValidatingAdmissionPolicyBinding
        ValidatingWebhookConfiguration""",
    "apiextensions.k8s.io": "CustomResourceDefinition",
    "apiregistration.k8s.io": "APIService",
    "certificates.k8s.io": "CertificateSigningRequest ClusterTrustBundle",
    "flowcontrol.apiserver.k8s.io": "FlowSchema PriorityLevelConfiguration",
    "networking.k8s.io": "IngressClass IPAddress ServiceCIDR",
    "node.k8s.io": "RuntimeClass",
    "policy": "PodSecurityPolicy",
    "rbac.authorization.k8s.io": "ClusterRole ClusterRoleBinding",
    "resource.k8s.io": "DeviceClass ResourceSlice",
    "scheduling.k8s.io": "PriorityClass",
    "storage.k8s.io": "CSIDriver CSINode StorageClass VolumeAttachment VolumeAttributesClass",
    # The operators that our components install.
    "addons.kubestash.com": "Addon Function",
    "apps.k8s.appscode.com": "PlacementPolicy",
    "catalog.kubedb.com": "MariaDBVersion MongoDBVersion MySQLVersion PostgresVersion RedisVersion",
    "cert-manager.io": "ClusterIssuer",
    "kueue.x-k8s.io": """AdmissionCheck ClusterQueue Cohort ProvisioningRequestConfig ResourceFlavor Topology
        WorkloadPriorityClass""",
    "mellanox.com": "HostDeviceNetwork IPoIBNetwork MacvlanNetwork NicClusterPolicy NicNodePolicy",
    "metrics.appscode.com": "MetricsConfiguration",
    "networking.gke.io": "GKENetworkParamSet Network",
    "nfd.k8s-sigs.io": "NodeFeatureRule",
    "nvidia.com": "ClusterPolicy GPUCluster NVIDIADriver",
    "security.openshift.io": "SecurityContextConstraints",
    "snapshot.storage.k8s.io": "VolumeSnapshotClass VolumeSnapshotContent",
    "stash.appscode.com": "Function Task",
    "trainer.kubeflow.org": "ClusterTrainingRuntime",
}
CLUSTER_SCOPED = frozenset((group, kind) for group, kinds in _CLUSTER_SCOPED.items() for kind in kinds.split())
