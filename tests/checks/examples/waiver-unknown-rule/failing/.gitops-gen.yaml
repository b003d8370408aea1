waivers:
- {rule: build-faild, object: "legacy/*", reason: It is kept only for reference.}
