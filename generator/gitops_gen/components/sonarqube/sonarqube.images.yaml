---
version: "2026.4.0"
values:
  image.repository: sonarqube
images:
- sonarqube:26.7.0.124771-community
