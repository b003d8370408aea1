waivers:
- {rule: build-failed, object: "legacy/*", reason: It is kept only for reference.}
