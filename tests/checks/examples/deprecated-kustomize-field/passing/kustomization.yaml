resources: []
images:
- {name: web, newTag: "1.0"}
