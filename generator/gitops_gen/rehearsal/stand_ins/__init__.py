"""What a real cluster has and a control plane on a laptop lacks: nodes, kubelets, webhooks and operators."""
