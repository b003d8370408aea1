resources: []
labels:
- {pairs: {team: vision}, includeSelectors: true}
