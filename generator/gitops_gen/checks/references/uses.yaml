# Where objects name other objects. A heading lists kinds, as group/Kind; `pod` is the spec of any pod template, and
# `container` any container in it.
#
#   at         the field; [] is each item of a list. It holds the name, or a map with `name` and perhaps `namespace`
#   to         the kind that it names
#   name       where in that map the name is, if not under `name`; `namespace` likewise
#   keys       where in that map keys of the Secret or ConfigMap are named
#   needs      keys that it must have
#   when       fields of that map, and the values (null for none) for which the entry applies
#   qualified  the name may be written as namespace/name
#   soft       things work without it, so its absence is a warning
#   inCharts   followed in a chart's output too, as no operator makes what it names
#   blocks     false if the user gets ready without it, so that it may come in a later wave
---
container:
- {at: "env[].valueFrom.secretKeyRef", to: Secret, keys: key}
- {at: "env[].valueFrom.configMapKeyRef", to: ConfigMap, keys: key}
- {at: "envFrom[].secretRef", to: Secret}
- {at: "envFrom[].configMapRef", to: ConfigMap}
pod:
- {at: "volumes[].secret", to: Secret, name: secretName, keys: "items[].key"}
- {at: "volumes[].configMap", to: ConfigMap, keys: "items[].key"}
- {at: "volumes[].projected.sources[].secret", to: Secret, keys: "items[].key"}
- {at: "volumes[].projected.sources[].configMap", to: ConfigMap, keys: "items[].key"}
- {at: "volumes[].persistentVolumeClaim", to: PersistentVolumeClaim, name: claimName}
- {at: "volumes[].csi.nodePublishSecretRef", to: Secret}
- {at: "volumes[].csi.volumeAttributes.secretProviderClass", to: secrets-store.csi.x-k8s.io/SecretProviderClass}
- {at: "volumes[].ephemeral.volumeClaimTemplate.spec.storageClassName", to: storage.k8s.io/StorageClass}
- {at: "imagePullSecrets[]", to: Secret, soft: true, blocks: false}
- {at: "resourceClaims[].resourceClaimName", to: resource.k8s.io/ResourceClaim}
- {at: "resourceClaims[].resourceClaimTemplateName", to: resource.k8s.io/ResourceClaimTemplate}
- {at: serviceAccountName, to: ServiceAccount}
- {at: priorityClassName, to: scheduling.k8s.io/PriorityClass}
- {at: runtimeClassName, to: node.k8s.io/RuntimeClass}

PersistentVolumeClaim:
- {at: spec.storageClassName, to: storage.k8s.io/StorageClass}
- {at: spec.volumeName, to: PersistentVolume}
PersistentVolume:
- {at: spec.csi.driver, to: storage.k8s.io/CSIDriver, soft: true}
- {at: spec.csi.nodePublishSecretRef, to: Secret}
- {at: spec.csi.nodeStageSecretRef, to: Secret}
- {at: spec.csi.controllerPublishSecretRef, to: Secret}
ServiceAccount:
- {at: "imagePullSecrets[]", to: Secret, soft: true}
apps/StatefulSet:
- {at: "spec.volumeClaimTemplates[].spec.storageClassName", to: storage.k8s.io/StorageClass}
- {at: spec.serviceName, to: Service, soft: true, blocks: false}
autoscaling/HorizontalPodAutoscaler:
- {at: spec.scaleTargetRef, to: apps/Deployment, when: {kind: [Deployment]}}
- {at: spec.scaleTargetRef, to: apps/StatefulSet, when: {kind: [StatefulSet]}}
networking.k8s.io/Ingress:
- {at: spec.ingressClassName, to: networking.k8s.io/IngressClass}
- {at: spec.defaultBackend.service, to: Service}
- {at: "spec.rules[].http.paths[].backend.service", to: Service}
- {at: "spec.tls[].secretName", to: Secret, needs: [tls.crt, tls.key]}
gateway.networking.k8s.io/HTTPRoute gateway.networking.k8s.io/GRPCRoute:
- {at: "spec.parentRefs[]", to: gateway.networking.k8s.io/Gateway, when: {kind: [Gateway, null]}}
- {at: "spec.rules[].backendRefs[]", to: Service, when: {kind: [Service, null]}}
route.openshift.io/Route:
- {at: spec.to, to: Service}
rbac.authorization.k8s.io/RoleBinding rbac.authorization.k8s.io/ClusterRoleBinding:
- {at: roleRef, to: rbac.authorization.k8s.io/Role, when: {kind: [Role]}, inCharts: true}
- {at: roleRef, to: rbac.authorization.k8s.io/ClusterRole, when: {kind: [ClusterRole]}, inCharts: true}
- {at: "subjects[]", to: ServiceAccount, when: {kind: [ServiceAccount]}, soft: true}
admissionregistration.k8s.io/MutatingWebhookConfiguration admissionregistration.k8s.io/ValidatingWebhookConfiguration:
- {at: "webhooks[].clientConfig.service", to: Service}
admissionregistration.k8s.io/ValidatingAdmissionPolicyBinding:
- {at: spec.policyName, to: admissionregistration.k8s.io/ValidatingAdmissionPolicy}
apiregistration.k8s.io/APIService:
- {at: spec.service, to: Service}
argoproj.io/ApplicationSet:
- {at: "spec.generators[].pullRequest.*.tokenRef", to: Secret, name: secretName, keys: key}
- {at: "spec.generators[].pullRequest.*.caRef", to: ConfigMap, name: configMapName, keys: key}
- {at: "spec.generators[].scmProvider.*.caRef", to: ConfigMap, name: configMapName, keys: key}
- {at: "spec.generators[].*.generators[].*.*.caRef", to: ConfigMap, name: configMapName, keys: key}

cert-manager.io/Certificate:
- {at: spec.issuerRef, to: cert-manager.io/Issuer, when: {kind: [Issuer, null], group: [cert-manager.io, null]}}
- {at: spec.issuerRef, to: cert-manager.io/ClusterIssuer, when: {kind: [ClusterIssuer], group: [cert-manager.io, null]}}
cert-manager.io/Issuer:
- {at: spec.ca.secretName, to: Secret, needs: [tls.crt, tls.key]}
external-secrets.io/ExternalSecret:
- {at: spec.secretStoreRef, to: external-secrets.io/SecretStore, when: {kind: [SecretStore, null]}}
- {at: spec.secretStoreRef, to: external-secrets.io/ClusterSecretStore, when: {kind: [ClusterSecretStore]}}
secrets.hashicorp.com/VaultStaticSecret secrets.hashicorp.com/VaultDynamicSecret secrets.hashicorp.com/VaultPKISecret:
- {at: spec.vaultAuthRef, to: secrets.hashicorp.com/VaultAuth, qualified: true}
- {at: spec.destination, to: Secret, when: {create: [false, null]}}
- {at: "spec.rolloutRestartTargets[]", to: apps/Deployment, when: {kind: [Deployment]}, blocks: false}
- {at: "spec.rolloutRestartTargets[]", to: apps/StatefulSet, when: {kind: [StatefulSet]}, blocks: false}
- {at: "spec.rolloutRestartTargets[]", to: apps/DaemonSet, when: {kind: [DaemonSet]}, blocks: false}
secrets.hashicorp.com/VaultAuth:
- {at: spec.vaultConnectionRef, to: secrets.hashicorp.com/VaultConnection, qualified: true}
secrets.hashicorp.com/VaultConnection:
- {at: spec.caCertSecretRef, to: Secret, needs: [ca.crt]}

kubedb.com/Postgres kubedb.com/MySQL kubedb.com/MariaDB kubedb.com/MongoDB kubedb.com/Redis:
- {at: spec.storage.storageClassName, to: storage.k8s.io/StorageClass}
- {at: spec.authSecret, to: Secret, when: {externallyManaged: [true]}, needs: [username, password]}
- {at: spec.configuration.secretName, to: Secret}
- {at: spec.init.script.configMap, to: ConfigMap}
- {at: spec.init.script.secret, to: Secret, name: secretName}
storage.kubestash.com/BackupStorage:
- {at: spec.storage.s3.secretName, to: Secret, needs: [AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY]}
core.kubestash.com/BackupConfiguration:
- {at: "spec.backends[].storageRef", to: storage.kubestash.com/BackupStorage}
- {at: "spec.backends[].retentionPolicy", to: storage.kubestash.com/RetentionPolicy}
- {at: "spec.sessions[].repositories[].encryptionSecret", to: Secret, needs: [RESTIC_PASSWORD]}
core.kubestash.com/RestoreSession:
- {at: spec.dataSource, to: storage.kubestash.com/Repository, name: repository}
- {at: spec.dataSource.encryptionSecret, to: Secret, needs: [RESTIC_PASSWORD]}
core.kubestash.com/BackupConfiguration core.kubestash.com/RestoreSession:
- {at: spec.target, to: kubedb.com/Postgres, when: {kind: [Postgres]}}
- {at: spec.target, to: kubedb.com/MySQL, when: {kind: [MySQL]}}
- {at: spec.target, to: kubedb.com/MariaDB, when: {kind: [MariaDB]}}
- {at: spec.target, to: kubedb.com/MongoDB, when: {kind: [MongoDB]}}
- {at: spec.target, to: kubedb.com/Redis, when: {kind: [Redis]}}
stash.appscode.com/Repository:
- {at: spec.backend.storageSecretName, to: Secret, needs: [RESTIC_PASSWORD]}
stash.appscode.com/BackupConfiguration stash.appscode.com/RestoreSession:
- {at: spec.repository, to: stash.appscode.com/Repository}
- {at: spec.target.ref, to: appcatalog.appscode.com/AppBinding, when: {kind: [AppBinding]}}
minio.min.io/Tenant:
- {at: spec.configuration, to: Secret, needs: [config.env]}
- {at: "spec.users[]", to: Secret, needs: [CONSOLE_ACCESS_KEY, CONSOLE_SECRET_KEY]}
- {at: "spec.externalCertSecret[]", to: Secret}
- {at: "spec.pools[].volumeClaimTemplate.spec.storageClassName", to: storage.k8s.io/StorageClass}

sriovnetwork.openshift.io/SriovNetwork sriovnetwork.openshift.io/SriovIBNetwork:
- {at: spec.networkNamespace, to: Namespace, blocks: false}
mellanox.com/MacvlanNetwork mellanox.com/IPoIBNetwork mellanox.com/HostDeviceNetwork:
- {at: spec.networkNamespace, to: Namespace, blocks: false}
networking.gke.io/Network:
- {at: spec.parametersRef, to: networking.gke.io/GKENetworkParamSet, when: {kind: [GKENetworkParamSet]}}
kueue.x-k8s.io/LocalQueue:
- {at: spec.clusterQueue, to: kueue.x-k8s.io/ClusterQueue}
kueue.x-k8s.io/ClusterQueue:
- {at: "spec.resourceGroups[].flavors[]", to: kueue.x-k8s.io/ResourceFlavor}
kueue.x-k8s.io/ResourceFlavor:
- {at: spec.topologyName, to: kueue.x-k8s.io/Topology}
trainer.kubeflow.org/TrainJob:
- {at: spec.runtimeRef, to: trainer.kubeflow.org/ClusterTrainingRuntime, when: {kind: [ClusterTrainingRuntime, null]}}
- {at: spec.runtimeRef, to: trainer.kubeflow.org/TrainingRuntime, when: {kind: [TrainingRuntime]}}
- {at: "spec.trainer.env[].valueFrom.secretKeyRef", to: Secret, keys: key}
- {at: "spec.trainer.env[].valueFrom.configMapKeyRef", to: ConfigMap, keys: key}
