---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: widgets.example.org
spec:
  group: example.org
  scope: Namespaced
  names: {kind: Widget, plural: widgets}
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        # Aliases stand for a long schema.
        properties:
          a: &a {type: string, description: Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. }
          b: &b {type: object, properties: {a: *a, b: *a, c: *a, d: *a, e: *a, f: *a, g: *a, h: *a}}
          c: &c {type: object, properties: {a: *b, b: *b, c: *b, d: *b, e: *b, f: *b, g: *b, h: *b}}
          d: &d {type: object, properties: {a: *c, b: *c, c: *c, d: *c, e: *c, f: *c, g: *c, h: *c}}
          e: &e {type: object, properties: {a: *d, b: *d, c: *d, d: *d, e: *d, f: *d, g: *d, h: *d}}
