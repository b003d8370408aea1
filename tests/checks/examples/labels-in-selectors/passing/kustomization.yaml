resources: []
labels:
- {pairs: {team: vision}, includeTemplates: true}
