---
apiVersion: kubedb.com/v1
kind: MongoDB
metadata: {name: db, namespace: shop}
spec: {version: 8.0.17, replicas: 3, replicaSet: {name: rs0}, storageType: Ephemeral}
---
apiVersion: core.kubestash.com/v1alpha1
kind: BackupConfiguration
metadata: {name: db, namespace: shop}
spec:
  target: {apiGroup: kubedb.com, kind: MongoDB, name: db}
  sessions:
  - name: dump
    repositories: [{name: dumps}]
    addon: {name: mongodb-addon, tasks: [{name: logical-backup, params: {args: --db=shop}}]}
---
apiVersion: core.kubestash.com/v1alpha1
kind: RestoreSession
metadata: {name: db, namespace: shop}
spec:
  target: {apiGroup: kubedb.com, kind: MongoDB, name: db}
  dataSource: {repository: dumps, snapshot: latest}
  addon: {name: mongodb-addon, tasks: [{name: logical-backup-restore}]}
