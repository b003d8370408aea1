---
group: gitops.kubedb.com
crds:
  fetchLike: kubedb.com
like: kubedb.com  # its operator makes a KubeDB object of each of these
