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
    restarted: [DaemonSet/csi-nfs/csi-nfs-node, Deployment/csi-nfs/csi-nfs-controller]
