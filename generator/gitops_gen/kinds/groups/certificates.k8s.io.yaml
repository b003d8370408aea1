---
group: certificates.k8s.io
kinds:
  CertificateSigningRequest ClusterTrustBundle: {scope: Cluster}
