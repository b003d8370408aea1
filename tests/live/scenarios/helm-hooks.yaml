---
about: Helm's hook annotations count without a chart, a test never runs, and `Skip` leaves an object as it is.
steps:
- files:
    apps/web/app.yaml:
      {image: "registry.example.org/web:1", manifests: [own], workloads: {server: {}}, environments: {prod: {}}}
    apps/web/own/notes.yaml: {apiVersion: v1, kind: ConfigMap, metadata: {name: notes}, data: {text: first}}
- files:
    apps/web/own/hooks.yaml:
    - apiVersion: batch/v1
      kind: Job
      metadata:
        name: prepare
        annotations: {helm.sh/hook: "pre-rollback, pre-upgrade", helm.sh/hook-weight: "-1"}
      spec:
        activeDeadlineSeconds: 600
        template:
          spec:
            restartPolicy: Never
            securityContext: {runAsNonRoot: true, runAsUser: 1000, seccompProfile: {type: RuntimeDefault}}
            containers:
            - name: main
              image: registry.example.org/tools:1
              securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
    - {apiVersion: v1, kind: ConfigMap, metadata: {name: only-a-test, annotations: {helm.sh/hook: test}}}
  happens:
    ran: [Job/web-prod/prepare]
  prints:
    get configmap only-a-test --namespace web-prod --output name: ""
- files:
    apps/web/own/notes.yaml: {metadata: {annotations: {argocd.argoproj.io/hook: Skip}}, data: {text: second}}
  risk: none
  prints:
    get configmap notes --namespace web-prod --output jsonpath={.data.text}: first
