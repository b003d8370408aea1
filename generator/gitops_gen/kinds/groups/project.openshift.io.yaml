---
group: project.openshift.io
kinds:
  Project:
    creates: [{kind: Namespace, name: "{metadata.name}"}]
