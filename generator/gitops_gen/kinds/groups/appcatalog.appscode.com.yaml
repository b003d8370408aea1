---
group: appcatalog.appscode.com
crds:
  registeredBy: [kubedb]
