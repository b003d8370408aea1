resources: [../shared]
