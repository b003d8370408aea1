resources: [../common]
