---
group: catalog.kubedb.com
crds:
  fetchLike: kubedb.com
kinds:
  "*":
    pods: []  # they list images and run none
  MariaDBVersion MongoDBVersion MySQLVersion PostgresVersion RedisVersion:
    scope: Cluster
