---
group: schema.kubedb.com
crds:
  fetchLike: kubedb.com
