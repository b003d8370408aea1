# For a site's .pre-commit-config.yaml. Any file can be input, since an app names its own config files.
---
- id: gitops-gen-render
  name: generated files are up to date
  entry: gitops-gen render --check
  language: python
  pass_filenames: false
  always_run: true

- id: gitops-gen-lint
  name: lint the site
  entry: gitops-gen lint
  language: python
  pass_filenames: false
  always_run: true

- id: gitops-gen-validate
  name: the cluster will accept and run the site
  entry: gitops-gen validate
  language: python
  pass_filenames: false
  always_run: true
