"""From the files of a repository to the objects that Argo CD would apply."""
