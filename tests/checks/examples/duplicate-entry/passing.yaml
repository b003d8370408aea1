---
apiVersion: v1
kind: Pod
metadata: {name: web, namespace: default}
spec:
  containers:
    - name: web
      image: example.com/web:1
      env: [{name: MODE, value: a}, {name: LEVEL, value: b}]
