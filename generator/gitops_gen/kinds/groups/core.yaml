---
group: ""
kinds:
  Namespace Node PersistentVolume:
    scope: Cluster
  ConfigMap PodTemplate:
    pods: []
  Namespace:
    holdsData: true
    onDelete:
    - {risk: destructive, reason: "Everything in the namespace is lost, protected or not."}
  Node:
    immutable:
    - {field: spec.podCIDR, onceSet: true}
    - {field: spec.providerID, onceSet: true}

  Pod:
    pods: [{at: "", template: ""}]
    containerReferences:
    - {at: "env[].valueFrom.secretKeyRef", to: Secret, keysAt: key}
    - {at: "env[].valueFrom.configMapKeyRef", to: ConfigMap, keysAt: key}
    - {at: "envFrom[].secretRef", to: Secret}
    - {at: "envFrom[].configMapRef", to: ConfigMap}
    podReferences:
    - {at: "volumes[].secret", to: Secret, nameKey: secretName, keysAt: "items[].key"}
    - {at: "volumes[].configMap", to: ConfigMap, keysAt: "items[].key"}
    - {at: "volumes[].projected.sources[].secret", to: Secret, keysAt: "items[].key"}
    - {at: "volumes[].projected.sources[].configMap", to: ConfigMap, keysAt: "items[].key"}
    - {at: "volumes[].persistentVolumeClaim", to: PersistentVolumeClaim, nameKey: claimName}
    - {at: "volumes[].csi.nodePublishSecretRef", to: Secret}
    - {at: "volumes[].csi.volumeAttributes.secretProviderClass", to: secrets-store.csi.x-k8s.io/SecretProviderClass}
    - {at: "volumes[].ephemeral.volumeClaimTemplate.spec.storageClassName", to: storage.k8s.io/StorageClass}
    - {at: "imagePullSecrets[]", to: Secret, warnOnly: true, blocksReadiness: false}
    - {at: "resourceClaims[].resourceClaimName", to: resource.k8s.io/ResourceClaim}
    - {at: "resourceClaims[].resourceClaimTemplateName", to: resource.k8s.io/ResourceClaimTemplate}
    - {at: serviceAccountName, to: ServiceAccount}
    - {at: priorityClassName, to: scheduling.k8s.io/PriorityClass}
    - {at: runtimeClassName, to: node.k8s.io/RuntimeClass}
    onChange:
    - {field: spec.containers.*.image, risk: restart, reason: Its containers restart with the new image.}
  ReplicationController:
    pods: [{template: template, replicas: replicas}]

  PersistentVolumeClaim:
    references:
    - {at: spec.storageClassName, to: storage.k8s.io/StorageClass, neededOnce: true}
    - {at: spec.volumeName, to: PersistentVolume, neededOnce: true}
    holdsData: true
    onDelete:
    - {risk: destructive, reason: "The data on its volume is lost, unless the volume is retained."}
    immutable:
    - {field: spec.accessModes}
    - {field: spec.selector}
    - {field: spec.dataSource}
    - {field: spec.dataSourceRef}
    - {field: spec.resources.limits}
    - {field: spec.volumeMode}
    - {field: spec.volumeName, onceSet: true}
    - {field: spec.storageClassName, onceSet: true}
  PersistentVolume:
    references:
    - {at: spec.csi.driver, to: storage.k8s.io/CSIDriver, warnOnly: true}
    - {at: spec.csi.nodePublishSecretRef, to: Secret}
    - {at: spec.csi.nodeStageSecretRef, to: Secret}
    - {at: spec.csi.controllerPublishSecretRef, to: Secret}
    holdsData: true
    onDelete:
    - when: {spec.persistentVolumeReclaimPolicy: Delete}
      risk: destructive
      reason: Its reclaim policy is Delete, so the storage behind it is erased.
    - {risk: disruptive, reason: Pods can no longer mount it. The storage behind it is retained.}
    onChange:
    - field: spec.persistentVolumeReclaimPolicy
      old: Retain
      new: Delete
      risk: none
      reason: From now on, deleting its PVC erases the storage.
      alwaysSaid: true
    immutable:
    - {field: spec.nfs}
    - {field: spec.hostPath}
    - {field: spec.local}
    - {field: spec.iscsi}
    - {field: spec.fc}
    - {field: spec.cephfs}
    - {field: spec.rbd}
    - {field: spec.flexVolume}
    - {field: spec.azureFile}
    - {field: spec.awsElasticBlockStore}
    - {field: spec.azureDisk}
    - {field: spec.cinder}
    - {field: spec.gcePersistentDisk}
    - {field: spec.portworxVolume}
    - {field: spec.vsphereVolume}
    - {field: spec.volumeMode}
    - {field: spec.nodeAffinity, onceSet: true}

  ResourceQuota:
    immutable: [{field: spec.scopes}]
  Secret:
    immutable: [{field: type}]
  Service:
    onDelete: [{risk: disruptive, reason: Its address stops answering.}]
  ServiceAccount:
    references:
    - {at: "imagePullSecrets[]", to: Secret, warnOnly: true}
