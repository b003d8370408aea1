---
group: autoscaling.kubedb.com
crds:
  registeredBy: [kubedb]
  fetchLike: kubedb.com
