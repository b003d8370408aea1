---
group: postgres.kubedb.com
crds:
  fetchLike: kubedb.com
