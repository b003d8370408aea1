"""CEL as the API server runs it, for the rules of CRDs and for admission policies."""
