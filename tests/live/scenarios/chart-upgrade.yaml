---
about: "`upgrade` moves a chart, and its pods roll."
charts: true
steps:
- files:
    site.yaml: {platform: {csi-nfs: {}}}
    site.lock: {environments: {prod: {csi-nfs: {chart: 4.13.3}}}}
- run: [upgrade, prod, csi-nfs]
  risk: restart
  happens:
    restarted: [DaemonSet/kube-system/csi-nfs-node, Deployment/kube-system/csi-nfs-controller]
