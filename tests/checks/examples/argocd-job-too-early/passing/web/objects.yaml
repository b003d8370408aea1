---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: prepare
  annotations:
    argocd.argoproj.io/hook: PreSync
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: prepare
  annotations:
    argocd.argoproj.io/hook: PreSync
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: edit}
subjects: [{kind: ServiceAccount, name: prepare, namespace: web}]
---
apiVersion: batch/v1
kind: Job
metadata:
  name: prepare
  annotations:
    argocd.argoproj.io/hook: PreSync
spec:
  template:
    spec:
      serviceAccountName: prepare
      restartPolicy: Never
      containers:
      - {name: main, image: registry.example.org/web:1}
