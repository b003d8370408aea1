---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: guard}
webhooks:
  - name: guard.example.com
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: Fail
    timeoutSeconds: 5
    clientConfig: {service: {namespace: guard, name: guard, path: /validate/pods, port: 443}}
    namespaceSelector: {matchLabels: {guarded: "true"}}
    matchConditions: [{name: named, expression: has(object.metadata.name)}]
    rules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [pods], scope: Namespaced}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata: {name: inject}
webhooks:
  - name: inject.example.com
    admissionReviewVersions: [v1, v1beta1]
    sideEffects: NoneOnDryRun
    reinvocationPolicy: IfNeeded
    clientConfig: {url: "https://inject.example.com/mutate"}
    rules: [{apiGroups: ["*"], apiVersions: ["*"], operations: ["*"], resources: ["*", pods/status]}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: replicas}
spec:
  failurePolicy: Fail
  paramKind: {apiVersion: v1, kind: ConfigMap}
  matchConstraints:
    resourceRules: [{apiGroups: [apps], apiVersions: [v1], operations: [CREATE], resources: [deployments]}]
  variables: [{name: most, expression: int(params.data.most)}]
  validations: [{expression: object.spec.replicas <= variables.most, message: too many replicas, reason: Invalid}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: replicas}
spec:
  policyName: replicas
  validationActions: [Deny, Audit]
  paramRef: {name: replicas, namespace: default, parameterNotFoundAction: Deny}
  matchResources: {objectSelector: {matchLabels: {limited: "true"}}}
---
apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata: {name: v1beta1.metrics.example.com}
spec:
  group: metrics.example.com
  version: v1beta1
  groupPriorityMinimum: 100
  versionPriority: 100
  insecureSkipTLSVerify: true
  service: {namespace: monitoring, name: metrics}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: gadgets.example.com}
spec:
  group: example.com
  scope: Cluster
  names: {kind: Gadget, plural: gadgets, singular: gadget, shortNames: [gd]}
  versions:
    - name: v1
      served: true
      storage: true
      subresources: {status: {}, scale: {specReplicasPath: .spec.size, statusReplicasPath: .status.size}}
      additionalPrinterColumns: [{name: Size, type: integer, jsonPath: .spec.size}]
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties:
                size: {type: integer, default: 1}
                tags: {type: array, items: {type: string}, x-kubernetes-list-type: set}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Widget, plural: widgets}
  versions:
    - name: v1
      served: true
      storage: true
      subresources: {status: {}}
      schema:
        openAPIV3Schema:
          type: object
          required: [spec]
          properties:
            status: {type: object, properties: {ready: {type: boolean}}}
            spec:
              type: object
              required: [mode, most]
              x-kubernetes-validations:
                - {rule: self.least <= self.most, message: least must not exceed most, fieldPath: .least}
                - {rule: "self.mode != 'Shared' || has(self.__namespace__)", messageExpression: "self.mode + ' needs one'"}
                - {rule: self.mode == oldSelf.mode, message: mode is immutable}
              properties:
                mode: {type: string, maxLength: 20, enum: [Shared, Private]}
                namespace: {type: string, maxLength: 63, pattern: "^[a-z][-a-z0-9]*$"}
                least: {type: integer, format: int32, minimum: 0, default: 2}
                most: {type: integer, maximum: 100, exclusiveMaximum: true}
                share: {type: number, minimum: 0, maximum: 1}
                since: {type: string, format: date-time}
                subnet: {type: string, format: cidr}
                note: {type: string, nullable: true, minLength: 2}
                surge: {x-kubernetes-int-or-string: true, anyOf: [{type: integer}, {type: string}]}
                memory:
                  type: string
                  maxLength: 20
                  x-kubernetes-validations: [{rule: "isQuantity(self) && quantity(self).isLessThan(quantity('1Ti'))"}]
                tags: {type: array, maxItems: 3, items: {type: string}, x-kubernetes-list-type: set}
                weights: {type: object, additionalProperties: {type: integer}}
                free: {type: object, x-kubernetes-preserve-unknown-fields: true, properties: {size: {type: integer}}}
                source:
                  type: object
                  properties: {git: {type: string}, url: {type: string, format: uri}}
                  oneOf: [{required: [git]}, {required: [url]}]
                ports:
                  type: array
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [port, protocol]
                  items:
                    type: object
                    required: [port]
                    properties: {port: {type: integer}, protocol: {type: string, default: TCP}}
---
apiVersion: example.com/v1
kind: Widget
metadata: {name: first, labels: {app: widget}}
spec:
  mode: Shared
  namespace: vision
  most: 5
  share: 0.5
  since: "2025-01-31T12:00:00Z"
  subnet: 10.0.0.0/16
  note: hello
  surge: 10%
  memory: 4Gi
  tags: [a, b]
  weights: {a: 1}
  free: {size: 1, anything: {goes: [here]}}
  source: {url: "https://example.com/widget"}
  ports: [{port: 53}, {port: 53, protocol: UDP}]
