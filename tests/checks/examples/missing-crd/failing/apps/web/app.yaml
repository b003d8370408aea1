manifests: [widget.yaml]
environments: {prod: {}}
