"""The pods that cert-manager starts for HTTP-01 challenges. No manifest shows them, yet their namespace judges them."""
