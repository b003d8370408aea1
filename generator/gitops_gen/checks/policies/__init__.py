"""ValidatingAdmissionPolicies, evaluated before the merge as the API server evaluates them after it."""
