---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  labels: {app.kubernetes.io/name: web}
  annotations: {example.com/Owner: platform}
  finalizers: [example.com/tidy]
spec:
  replicas: 3
  minReadySeconds: 5
  progressDeadlineSeconds: 300
  revisionHistoryLimit: 3
  strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 25%, maxUnavailable: 0}}
  selector:
    matchLabels: {app: web}
    matchExpressions: [{key: tier, operator: In, values: [front, edge]}]
  template:
    metadata:
      labels: {app: web, tier: front}
      annotations: {prometheus.io/scrape: "true"}
    spec:
      serviceAccountName: web
      priorityClassName: high
      terminationGracePeriodSeconds: 45
      imagePullSecrets: [{name: registry}]
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        fsGroup: 2000
        fsGroupChangePolicy: OnRootMismatch
        supplementalGroups: [3000]
        seccompProfile: {type: RuntimeDefault}
        sysctls: [{name: net.ipv4.tcp_syncookies, value: "1"}]
      initContainers:
        - {name: migrate, image: "example.com/web:1.2", command: [migrate]}
        - name: proxy
          image: example.com/proxy:3
          restartPolicy: Always
          startupProbe: {grpc: {port: 9000}, failureThreshold: 30}
      containers:
        - name: web
          image: example.com/web:1.2
          imagePullPolicy: IfNotPresent
          ports: [{name: http, containerPort: 8080, protocol: TCP}, {name: metrics, containerPort: 9090}]
          env:
            - {name: MODE, value: production}
            - {name: POD, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
            - {name: TEAM, valueFrom: {fieldRef: {apiVersion: v1, fieldPath: "metadata.labels['team']"}}}
            - {name: CORES, valueFrom: {resourceFieldRef: {resource: limits.cpu, divisor: 1m}}}
            - {name: TOKEN, valueFrom: {secretKeyRef: {name: web, key: token, optional: true}}}
            - {name: LEVEL, valueFrom: {configMapKeyRef: {name: web, key: log.level}}}
          envFrom: [{configMapRef: {name: web}, prefix: WEB_}, {secretRef: {name: web}}]
          resources:
            requests: {cpu: 500m, memory: 1Gi, ephemeral-storage: 1G}
            limits: {cpu: 1, memory: 1Gi}
          livenessProbe:
            httpGet: {path: /healthz, port: http, scheme: HTTP, httpHeaders: [{name: X-Probe, value: live}]}
            periodSeconds: 10
            successThreshold: 1
          readinessProbe: {tcpSocket: {port: 8080}, initialDelaySeconds: 3, timeoutSeconds: 2}
          lifecycle: {preStop: {sleep: {seconds: 10}}, postStart: {exec: {command: [warm]}}}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: config, mountPath: /etc/web/app.ini, subPath: app.ini, readOnly: true}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: config, configMap: {name: web, defaultMode: 420, items: [{key: app.ini, path: app.ini}]}}
        - {name: tmp, emptyDir: {medium: Memory, sizeLimit: 1Gi}}
      topologySpreadConstraints:
        - maxSkew: 1
          minDomains: 2
          topologyKey: topology.kubernetes.io/zone
          whenUnsatisfiable: DoNotSchedule
          labelSelector: {matchLabels: {app: web}}
          matchLabelKeys: [pod-template-hash]
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  serviceName: db
  replicas: 3
  podManagementPolicy: Parallel
  updateStrategy: {type: RollingUpdate, rollingUpdate: {partition: 1}}
  persistentVolumeClaimRetentionPolicy: {whenDeleted: Retain, whenScaled: Delete}
  selector: {matchLabels: {app: db}}
  template:
    metadata: {labels: {app: db}}
    spec:
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - {topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: db}}, namespaces: [data]}
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 50
              podAffinityTerm:
                topologyKey: topology.kubernetes.io/zone
                labelSelector: {matchExpressions: [{key: app, operator: Exists}]}
      containers:
        - name: db
          image: example.com/db:16
          ports: [{name: sql, containerPort: 5432}]
          volumeMounts: [{name: data, mountPath: /var/lib/db}, {name: tls, mountPath: /tls}]
      volumes: [{name: tls, secret: {secretName: db-tls, defaultMode: 256}}]
  volumeClaimTemplates:
    - metadata: {name: data}
      spec: {accessModes: [ReadWriteOnce], storageClassName: fast, resources: {requests: {storage: 10Gi}}}
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: agent}
spec:
  updateStrategy: {type: RollingUpdate, rollingUpdate: {maxUnavailable: 10%, maxSurge: 0}}
  selector: {matchLabels: {app: agent}}
  template:
    metadata: {labels: {app: agent}}
    spec:
      hostNetwork: true
      hostPID: true
      dnsPolicy: ClusterFirstWithHostNet
      os: {name: linux}
      nodeSelector: {kubernetes.io/os: linux}
      tolerations:
        - {operator: Exists}
        - {key: pool, operator: Equal, value: gpu, effect: NoExecute, tolerationSeconds: 60}
      containers:
        - name: agent
          image: example.com/agent:2
          ports: [{containerPort: 9100, hostPort: 9100}]
          securityContext: {privileged: true, seccompProfile: {type: Localhost, localhostProfile: agent.json}}
          volumeMounts: [{name: root, mountPath: /host, mountPropagation: Bidirectional}]
      volumes: [{name: root, hostPath: {path: /var/lib, type: Directory}}]
---
apiVersion: batch/v1
kind: Job
metadata: {name: train}
spec:
  completionMode: Indexed
  completions: 4
  parallelism: 4
  backoffLimitPerIndex: 1
  maxFailedIndexes: 2
  activeDeadlineSeconds: 3600
  ttlSecondsAfterFinished: 600
  successPolicy: {rules: [{succeededIndexes: "0,2-3", succeededCount: 1}]}
  podFailurePolicy:
    rules:
      - {action: FailIndex, onExitCodes: {containerName: train, operator: In, values: [1, 42]}}
      - {action: Ignore, onPodConditions: [{type: DisruptionTarget, status: "True"}]}
  template:
    spec:
      restartPolicy: Never
      subdomain: train
      runtimeClassName: nvidia
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
              - matchExpressions:
                  - {key: nvidia.com/gpu.count, operator: Gt, values: ["4"]}
                  - {key: pool, operator: In, values: [h100]}
              - matchFields: [{key: metadata.name, operator: In, values: [node-1]}]
          preferredDuringSchedulingIgnoredDuringExecution:
            - {weight: 10, preference: {matchExpressions: [{key: spot, operator: DoesNotExist}]}}
      containers:
        - name: train
          image: example.com/train:1
          resources:
            requests: {cpu: 8, memory: 64Gi, nvidia.com/gpu: 8, hugepages-2Mi: 1Gi}
            limits: {memory: 64Gi, nvidia.com/gpu: 8, hugepages-2Mi: 1Gi}
          volumeMounts: [{name: scratch, mountPath: /scratch, subPathExpr: $(POD)}]
      volumes: [{name: scratch, persistentVolumeClaim: {claimName: scratch}}]
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: report}
spec:
  schedule: "*/15 2-5 1,15 * mon-fri"
  timeZone: Europe/Berlin
  concurrencyPolicy: Forbid
  startingDeadlineSeconds: 120
  successfulJobsHistoryLimit: 1
  jobTemplate:
    metadata: {labels: {app: report}}
    spec:
      backoffLimit: 2
      template:
        spec:
          restartPolicy: OnFailure
          containers: [{name: report, image: "example.com/report:1", args: [--all]}]
---
apiVersion: v1
kind: Pod
metadata:
  name: tools
  annotations: {controller.kubernetes.io/pod-deletion-cost: "10"}
  ownerReferences: [{apiVersion: v1, kind: ConfigMap, name: owner, uid: "1234", controller: true}]
spec:
  hostname: tools
  activeDeadlineSeconds: 600
  dnsPolicy: None
  dnsConfig: {nameservers: [10.0.0.10], searches: [example.com], options: [{name: ndots, value: "2"}]}
  hostAliases: [{ip: 10.0.0.5, hostnames: [files.example.com]}]
  readinessGates: [{conditionType: example.com/ready}]
  schedulingGates: [{name: example.com/quota}]
  resourceClaims: [{name: gpu, resourceClaimTemplateName: one-gpu}]
  containers:
    - name: tools
      image: example.com/tools:1
      terminationMessagePolicy: FallbackToLogsOnError
      resizePolicy: [{resourceName: cpu, restartPolicy: NotRequired}]
      resources: {claims: [{name: gpu}], limits: {cpu: 2}}
      securityContext: {runAsUser: 0, appArmorProfile: {type: RuntimeDefault}}
      volumeDevices: [{name: disk, devicePath: /dev/xvda}]
      volumeMounts: [{name: all, mountPath: /all, readOnly: true, recursiveReadOnly: IfPossible}]
  volumes:
    - name: all
      projected:
        sources:
          - serviceAccountToken: {path: token, audience: vault, expirationSeconds: 3600}
          - secret: {name: tls, items: [{key: ca.crt, path: tls/ca.crt, mode: 256}]}
          - downwardAPI:
              items:
                - {path: labels, fieldRef: {fieldPath: metadata.labels}}
                - {path: memory, resourceFieldRef: {containerName: tools, resource: limits.memory, divisor: 1Mi}}
    - name: disk
      ephemeral:
        volumeClaimTemplate:
          metadata: {labels: {app: tools}}
          spec: {accessModes: [ReadWriteOnce], volumeMode: Block, resources: {requests: {storage: 1Gi}}}
    - {name: share, nfs: {server: files.example.com, path: /export}}
    - {name: keys, csi: {driver: secrets.example.com, nodePublishSecretRef: {name: keys}}}
---
apiVersion: apps/v1
kind: ReplicaSet
metadata: {name: plain}
spec:
  selector: {matchLabels: {app: plain}}
  template:
    metadata: {labels: {app: plain}}
    spec: {containers: [{name: plain, image: "example.com/plain:1"}]}
---
apiVersion: v1
kind: ReplicationController
metadata: {name: old}
spec:
  replicas: 2
  selector: {app: old}
  template:
    metadata: {labels: {app: old}}
    spec: {containers: [{name: old, image: "example.com/old:1"}]}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: web}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
  minReplicas: 2
  maxReplicas: 10
  metrics:
    - {type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 70}}}
    - {type: Pods, pods: {metric: {name: requests}, target: {type: AverageValue, averageValue: 1k}}}
    - type: External
      external: {metric: {name: queue, selector: {matchLabels: {queue: jobs}}}, target: {type: Value, value: "30"}}
    - type: ContainerResource
      containerResource: {name: memory, container: web, target: {type: AverageValue, averageValue: 1Gi}}
  behavior:
    scaleDown:
      stabilizationWindowSeconds: 300
      selectPolicy: Min
      policies: [{type: Percent, value: 10, periodSeconds: 60}]
---
apiVersion: autoscaling/v1
kind: HorizontalPodAutoscaler
metadata: {name: worker}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: StatefulSet, name: worker}
  maxReplicas: 4
  targetCPUUtilizationPercentage: 80
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: web}
spec: {maxUnavailable: 25%, unhealthyPodEvictionPolicy: AlwaysAllow, selector: {matchLabels: {app: web}}}
---
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata: {name: training}
value: 1000
preemptionPolicy: Never
---
apiVersion: node.k8s.io/v1
kind: RuntimeClass
metadata: {name: sandbox}
handler: runsc
overhead: {podFixed: {cpu: 250m}}
scheduling: {nodeSelector: {sandbox: "true"}, tolerations: [{key: sandbox, operator: Exists}]}
