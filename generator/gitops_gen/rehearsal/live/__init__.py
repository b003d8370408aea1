"""A real Argo CD on the throwaway control plane: starting it, following its Applications, and explaining a stall."""
