---
group: monitoring.coreos.com
crds:
  installedBy: [kube-prometheus-stack]
  fetchChart: {name: kube-prometheus-stack}
kinds:
  Alertmanager Prometheus:
    pods:
    - replicas: [replicas, shards]
      pod:
        affinity: affinity
        nodeSelector: nodeSelector
        tolerations: tolerations
        topologySpreadConstraints: topologySpreadConstraints
        securityContext: securityContext
        priorityClassName: priorityClassName
        hostNetwork: hostNetwork
      container: {image: image, resources: resources}
      claims: [{at: storage.volumeClaimTemplate.spec}]
    standIn:
      title: the Prometheus Operator
      version: v1
      image: prometheus-operator
      status:
        paused: false
        replicas: 1
        availableReplicas: 1
        updatedReplicas: 1
        unavailableReplicas: 0
        conditions: [{type: Available, status: "True"}]
  Alertmanager:
    creates: [{kind: Service, name: alertmanager-operated}]
  Prometheus:
    creates: [{kind: Service, name: prometheus-operated}]
    health:
      lua: |
        -- Argo CD's own check fails a sync while no pod is ready, which is how every first start begins.
        for _, condition in ipairs((obj.status or {}).conditions or {}) do
          if condition.type == "Available" and condition.status == "True" then
            return { status = "Healthy" }
          elseif condition.type == "Available" and condition.reason ~= "SomePodsNotReady" then
            return { status = "Degraded", message = condition.message or condition.reason }
          end
        end
        return { status = "Progressing", message = "Waiting for its pods" }
