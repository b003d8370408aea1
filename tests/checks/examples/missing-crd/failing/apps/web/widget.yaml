apiVersion: example.org/v1
kind: Widget
metadata: {name: web}
