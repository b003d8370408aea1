---
version: "88.5.3"
values:
  prometheusOperator.image.registry: quay.io
  prometheusOperator.prometheusConfigReloader.image.registry: quay.io
  prometheusOperator.thanosImage.registry: quay.io
  prometheusOperator.admissionWebhooks.patch.image.registry: ghcr.io
  prometheus.prometheusSpec.image.registry: quay.io
  alertmanager.alertmanagerSpec.image.registry: quay.io
  grafana.image.registry: docker.io
  grafana.sidecar.image.registry: quay.io
  grafana.initChownData.image.registry: docker.io
  kube-state-metrics.image.registry: registry.k8s.io
  prometheus-node-exporter.image.registry: quay.io
images:
- docker.io/grafana/grafana:13.2.0
- quay.io/kiwigrid/k8s-sidecar:2.10.1
- quay.io/prometheus-operator/prometheus-config-reloader:v0.93.1
- quay.io/prometheus-operator/prometheus-operator:v0.93.1
- quay.io/prometheus/alertmanager:v0.34.0
- quay.io/prometheus/node-exporter:v1.12.1-distroless
- quay.io/prometheus/prometheus:v3.14.0-distroless
- registry.k8s.io/kube-state-metrics/kube-state-metrics:v2.20.0
