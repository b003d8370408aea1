apiVersion: gitops-gen/v1
name: test
repo: https://git.example.org/hpc/site.git
folder: clusters/taurus
environments:
  prod: {cluster: {version: "1.34"}}
