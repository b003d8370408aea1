---
group: metrics.appscode.com
kinds:
  MetricsConfiguration: {scope: Cluster}
