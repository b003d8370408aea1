---
apiVersion: v1
kind: Pod
metadata: {name: web}
spec: {containers: [{name: web, image: "mirror.example.org/hub/library/nginx:1.29"}]}
