# The `spec` of Argo CD's kinds (up to 3.5), for when their CRDs are not at hand.
# Fields of one type share a key, and `!` marks a required one.
---
Application: &application
  project!: text
  destination!: {name namespace server: text}
  revisionHistoryLimit: number
  source: &source
    repoURL! chart name path ref tagPrefix targetRevision: text
    directory:
      exclude include: text
      recurse: flag
      jsonnet: {extVars tlas: [{name! value!: text, code: flag}], libs: [text]}
    helm:
      kubeVersion namespace releaseName values version: text
      ignoreMissingValueFiles passCredentials skipCrds skipSchemaValidation skipTests: flag
      apiVersions valueFiles: [text]
      fileParameters: [{name path: text}]
      parameters: [{name value: text, forceString: flag}]
      valuesObject: map
    kustomize:
      kubeVersion namePrefix nameSuffix namespace version: text
      commonAnnotationsEnvsubst forceCommonAnnotations forceCommonLabels: flag
      ignoreMissingComponents labelIncludeTemplates labelWithoutSelector: flag
      apiVersions components images: [text]
      commonAnnotations commonLabels: labels
      patches:
        - patch path: text
          options: map
          target: {annotationSelector group kind labelSelector name namespace version: text}
      replicas: [{name!: text, count!: any}]
    plugin:
      name: text
      env: [{name! value!: text}]
      parameters: [{name string: text, array: [text], map: labels}]
  sources: [*source]
  sourceHydrator: map
  ignoreDifferences:
    - {kind! group name namespace: text, jqPathExpressions jsonPointers managedFieldsManagers: [text]}
  info: [{name! value!: text}]
  syncPolicy:
    automated: {allowEmpty enabled prune selfHeal: flag}
    managedNamespaceMetadata: {annotations labels: labels}
    retry: {limit: number, refresh: flag, backoff: {duration maxDuration: text, factor: number}}
    syncOptions: [text]
ApplicationSet:
  applyNestedSelectors goTemplate: flag
  goTemplateOptions: [text]
  generators!:
    - clusterDecisionResource clusters matrix merge plugin pullRequest scmProvider selector: map
      list: {elements: [any], elementsYaml: text, template: map}
      git:
        repoURL! revision! pathParamPrefix: text
        directories files: [{path!: text, exclude: flag}]
        requeueAfterSeconds: number
        template: map
        values: labels
  ignoreApplicationDifferences: [{name: text, jqPathExpressions jsonPointers: [text]}]
  preservedFields: {annotations labels: [text]}
  strategy: {deletionOrder type: text, rollingSync: map}
  syncPolicy: {applicationsSync: text, preserveResourcesOnDeletion: flag}
  template!:
    metadata!: {name namespace: text, annotations labels: labels, finalizers: [text]}
    spec!: *application
  templatePatch: text
AppProject:
  description: text
  sourceNamespaces sourceRepos: [text]
  destinations: [{name namespace server: text}]
  destinationServiceAccounts: [{defaultServiceAccount! server! namespace: text}]
  clusterResourceBlacklist clusterResourceWhitelist: [{group! kind! name: text}]
  namespaceResourceBlacklist namespaceResourceWhitelist: [{group! kind!: text}]
  orphanedResources: {warn: flag, ignore: [{group kind name: text}]}
  permitOnlyProjectScopedClusters: flag
  roles: [{name! description: text, groups policies: [text], jwtTokens: [{iat! exp: number, id: text}]}]
  signatureKeys: [{keyID!: text}]
  sourceIntegrity: map
  syncWindows:
    - description duration kind schedule timeZone: text
      andOperator manualSync syncOverrun: flag
      applications clusters namespaces: [text]
