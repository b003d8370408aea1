---
group: ops.kubedb.com
crds:
  registeredBy: [kubedb]
  fetchLike: kubedb.com
