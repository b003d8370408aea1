---
about: The API server refuses a larger volume in a StatefulSet. `diff` calls that blocked, and a revert mends it.
steps:
- files:
    apps/web/app.yaml:
      {image: "registry.example.org/web:1", workloads: {server: {volumes: {data: {size: 1Gi}}}}, environments: {prod: {}}}
- files:
    apps/web/app.yaml: {workloads: {server: {volumes: {data: {size: 2Gi}}}}}
  risk: blocked
  red: {prod-web: updates to statefulset spec .* are forbidden}
- files:
    apps/web/app.yaml: {workloads: {server: {volumes: {data: {size: 1Gi}}}}}
  catchesUp: true
