---
group: archiver.kubedb.com
crds:
  registeredBy: [kubedb]
  fetchLike: kubedb.com
