---
group: mellanox.com
crds:
  installedBy: [network-operator]
  fetchChart: {name: network-operator, values: {sriovNetworkOperator: {enabled: true}}}
kinds:
  HostDeviceNetwork IPoIBNetwork MacvlanNetwork NicClusterPolicy NicNodePolicy:
    scope: Cluster
  NicClusterPolicy:
    registersCrds: [nv-ipam.nvidia.com]
  HostDeviceNetwork IPoIBNetwork MacvlanNetwork:
    references: [{at: spec.networkNamespace, to: Namespace, blocksReadiness: false}]
    creates:
    - kind: k8s.cni.cncf.io/NetworkAttachmentDefinition
      name: "{metadata.name}"
      namespaceAt: spec.networkNamespace
      defaultNamespace: default
      exclusive: true
  IPoIBNetwork MacvlanNetwork NicClusterPolicy:
    standIn: {title: the Network Operator, version: v1alpha1, image: network-operator, status: {state: ready}}
    health:
      lua: |
        -- Holds later waves until the Network Operator has acted on it.
        local status = obj.status or {}
        if status.state == "ready" then
          return { status = "Healthy" }
        end
        if status.state == "error" or status.state == "ignore" then
          return { status = "Degraded", message = status.reason or status.state }
        end
        return { status = "Progressing", message = "Waiting for the Network Operator" }
