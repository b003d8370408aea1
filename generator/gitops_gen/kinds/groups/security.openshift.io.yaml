---
group: security.openshift.io
crds:
  fetchFiles:
    folder: https://raw.githubusercontent.com/openshift/api/3d57b9d93da3052257decca5a58ab09dbb3fc311/security/v1
    file: zz_generated.crd-manifests/0000_03_config-operator_01_securitycontextconstraints.crd.yaml
kinds:
  SecurityContextConstraints: {scope: Cluster}
