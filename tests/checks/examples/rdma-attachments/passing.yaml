# environment: prod, namespace: vision
---
apiVersion: batch/v1
kind: Job
metadata:
  name: train
spec:
  template:
    metadata:
      labels: {app: web}
      annotations: {k8s.v1.cni.cncf.io/networks: "oci-rdma-sriov,oci-rdma-sriov"}
    spec:
      restartPolicy: Never
      tolerations: [{key: nvidia.com/gpu, operator: Exists}]
      containers:
      - name: main
        image: registry.example.org/web:1
        resources: {limits: {nvidia.com/sriov_rdma_vf: 2}}
