"""What Argo CD would refuse, fight over or wait on for ever. It follows the source of Argo CD 3.5."""
