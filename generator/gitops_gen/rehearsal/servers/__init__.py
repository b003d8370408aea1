"""The servers around a cluster, on loopback and under their real names: Git, chart repositories, GitLab and Vault."""
