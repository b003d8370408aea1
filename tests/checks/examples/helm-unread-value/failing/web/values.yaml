driver: {enabled: true}
