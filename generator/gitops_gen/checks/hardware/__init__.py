"""Whether pods are admitted to their namespace, find a node, and get their devices and volumes there."""
