"""What an Application does without a person: sync, prune, undo edits, and try again."""

from gitops_gen.kube.fields import get_int
from gitops_gen.kube.objects import dig

_DEFAULT_RETRIES = 5


def is_automated(application: object) -> bool:
    """An empty `automated` block switches it on, and `enabled: false` off again."""
    policy = dig(application, "spec", "syncPolicy", "automated")
    return policy is not None and dig(policy, "enabled") is not False


def prunes(application: object) -> bool:
    return is_automated(application) and bool(dig(application, "spec", "syncPolicy", "automated", "prune"))


def self_heals(application: object) -> bool:
    return is_automated(application) and bool(dig(application, "spec", "syncPolicy", "automated", "selfHeal"))


def retry_limit(application: object) -> int:
    """Of an automatic sync; negative for no limit. A `retry` block without `limit` means no retries."""
    retry = dig(application, "spec", "syncPolicy", "retry")
    return _DEFAULT_RETRIES if retry is None else get_int(retry, "limit")
