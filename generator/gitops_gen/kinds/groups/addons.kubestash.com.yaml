---
group: addons.kubestash.com
crds:
  fetchChart: {name: kubestash}
kinds:
  Addon Function: {scope: Cluster}
