"""The names of Argo CD's API: its kinds, annotations and finalizers. The other modules say what each does."""

GROUP = "argoproj.io"
API_VERSION = f"{GROUP}/v1alpha1"
APPLICATION = (GROUP, "Application")
APPLICATION_SET = (GROUP, "ApplicationSet")
APP_PROJECT = (GROUP, "AppProject")
KINDS = ("AppProject", "Application", "ApplicationSet")

IN_CLUSTER = "https://kubernetes.default.svc"
"""The address of the cluster that Argo CD runs in."""
FINALIZER = "resources-finalizer.argocd.argoproj.io"

# Annotations of an object that Argo CD syncs.
WAVE = "argocd.argoproj.io/sync-wave"
HOOK = "argocd.argoproj.io/hook"
HOOK_DELETE_POLICY = "argocd.argoproj.io/hook-delete-policy"
SYNC_OPTIONS = "argocd.argoproj.io/sync-options"
COMPARE_OPTIONS = "argocd.argoproj.io/compare-options"
IGNORE_HEALTH = "argocd.argoproj.io/ignore-healthcheck"
TRACKING_ID = "argocd.argoproj.io/tracking-id"
INSTALLATION_ID = "argocd.argoproj.io/installation-id"

# Helm's annotations that Argo CD reads too, whether or not a chart made the object.
HELM_HOOK = "helm.sh/hook"
HELM_HOOK_WEIGHT = "helm.sh/hook-weight"
HELM_HOOK_DELETE_POLICY = "helm.sh/hook-delete-policy"
HELM_RESOURCE_POLICY = "helm.sh/resource-policy"

# Annotations of an Application or an ApplicationSet.
GENERATE_PATHS = "argocd.argoproj.io/manifest-generate-paths"
REFRESH = "argocd.argoproj.io/refresh"
REFRESH_SET = "argocd.argoproj.io/application-set-refresh"

SECRET_TYPE_LABEL = "argocd.argoproj.io/secret-type"
"""Marks a Secret as a cluster or a repository."""
