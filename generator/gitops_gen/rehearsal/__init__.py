"""A throwaway control plane, and what it makes of an environment."""
