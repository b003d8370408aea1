resources: []
imageTags:
- {name: web, newTag: "1.0"}
