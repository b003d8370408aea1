---
group: acme.cert-manager.io
crds:
  installedBy: [cert-manager]
