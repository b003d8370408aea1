---
apiVersion: jobset.x-k8s.io/v1alpha2
kind: JobSet
metadata: {name: train, namespace: default}
spec:
  replicatedJobs:
    - name: workers
      template:
        spec:
          template:
            spec:
              containers: [{name: train, image: "example.com/train:1", volumeMounts: [{name: shm, mountPath: /dev/shm}]}]
              volumes: [{name: shm, emptyDir: {medium: Memory}}]
