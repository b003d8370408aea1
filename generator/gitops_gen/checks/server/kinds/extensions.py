"""What extends the server: webhooks, admission policies, CRDs and aggregated APIs."""

import re
from urllib.parse import urlsplit

from gitops_gen.checks.server import values as v
from gitops_gen.checks.server.kinds.structural import structural
from gitops_gen.checks.server.tables import (
    EVEN_EMPTY,
    REQUIRED,
    Fault,
    Faults,
    between,
    choice,
    forbidden,
    form,
    longest,
    must,
    one_of,
    types,
    unique,
    unless,
    when,
)
from gitops_gen.errors import suggest
from gitops_gen.kube import names
from gitops_gen.kube.cel import expressions
from gitops_gen.kube.objects import Manifest, dig


def _is_webhook_url(text: str) -> bool:
    try:
        url = urlsplit(text)
    except ValueError:
        return False
    return url.scheme == "https" and bool(url.netloc) and not ("@" in url.netloc or url.query or url.fragment)


def _is_webhook_path(path: str) -> bool:
    return path == "/" or (path[0] == "/" and all(map(names.is_dns_subdomain, path[1:].removesuffix("/").split("/"))))


def _wildcards_stand_alone(resources: list[str]) -> bool:
    """Like the server, this looks for a wildcard only among the earlier entries, and for a plain name at the end."""
    plain = [each for each in resources if "/" not in each]
    for index, (name, slash, part) in enumerate(each.partition("/") for each in resources):
        if slash and {f"{name}/*", f"*/{part}"} & set(resources[:index]):
            return False
    return not ("*/*" in resources and len(resources) > 1) and not ("*" in plain and plain[-1] != "*")


def _crd_name(crd: Manifest) -> Faults:
    group, plural = dig(crd, "spec", "group", default=""), dig(crd, "spec", "names", "plural")
    if group and plural and dig(crd, "metadata", "name") != f"{plural}.{group}":
        yield Fault(("metadata", "name"), "must be the plural and the group", f'Name it "{plural}.{group}".')
    approval = ("metadata", "annotations", "api-approved.kubernetes.io")
    approved = dig(crd, *approval, default="").startswith("unapproved") or "://" in dig(crd, *approval, default="")
    if f".{group}".endswith((".k8s.io", ".kubernetes.io")) and not approved:
        yield Fault(approval, "must be a URL or start with unapproved in a group of Kubernetes", "Use your own domain.")


def _variables_exist(spec: Manifest) -> Faults:
    defined: list[str] = []
    for field in ("variables", "validations"):
        for index, each in enumerate(spec.get(field, ())):
            for key in ("expression", "messageExpression"):
                for name in sorted(expressions.variables_in(each.get(key, "")) - {*defined}):
                    yield Fault(
                        (field, index, key),
                        f"uses variables.{name}, which is not defined before it",
                        suggest(name, defined),
                    )
                if "paramKind" not in spec and re.search(
                    r"(?<![.\w])params\s*\.", expressions.VARIABLE.sub("", each.get(key, ""))
                ):
                    yield Fault((field, index, key), "uses params, but the policy has no paramKind", "Set paramKind.")
            defined += [each.get("name", "")] if field == "variables" else []


def _api_service_name(service: Manifest) -> Faults:
    name = f"{dig(service, 'spec', 'version', default='')}.{dig(service, 'spec', 'group', default='')}"
    if dig(service, "metadata", "name") != name:
        yield Fault(("metadata", "name"), "must be the version and the group", f'Name it "{name}".')


_ALONE = must(lambda items: "*" not in items or len(items) == 1, 'hold nothing beside "*"')
_RULE = {
    "operations": (REQUIRED, _ALONE, {"*": one_of("CREATE UPDATE DELETE CONNECT *")}),
    "apiGroups": (REQUIRED, _ALONE),
    "apiVersions": (REQUIRED, _ALONE, {"*": REQUIRED}),
    "resources": (REQUIRED, must(_wildcards_stand_alone, "not repeat what a wildcard covers"), {"*": REQUIRED}),
    "scope": (EVEN_EMPTY, one_of("Cluster Namespaced *")),
}
_MATCHING = {
    "failurePolicy": (EVEN_EMPTY, one_of("Fail Ignore")),
    "matchPolicy": (EVEN_EMPTY, one_of("Exact Equivalent")),
    "matchConditions": (longest(64), unique("name")),
}
_REVIEW_VERSIONS = (
    unique(),
    must(lambda versions: {"v1", "v1beta1"} & set(versions), "include v1 or v1beta1"),
    {"*": v.LETTER_FIRST_LABEL},
)
_WEBHOOK = (
    _MATCHING,
    {
        "name": (v.SUBDOMAIN, form(lambda name: name.count(".") >= 2, "a name of three parts, like a.example.com")),
        "sideEffects": one_of("None NoneOnDryRun"),
        "timeoutSeconds": between(1, 30),
        "reinvocationPolicy": (EVEN_EMPTY, one_of("Never IfNeeded")),
        "admissionReviewVersions": _REVIEW_VERSIONS,
    },
)
_CLIENT = (
    choice("url service"),
    {"url": (EVEN_EMPTY, must(_is_webhook_url, "be an https URL without user, query or fragment"))},
)
_SERVICE = {"port": v.PORT, "path": form(_is_webhook_path, 'a path of lower-case names that starts with "/"')}
_JSON_PATH = form(v.matching(r"(?s)\..*"), 'a path that starts with "."')
_KIND = v.any_case(v.LETTER_FIRST_LABEL)
TYPES = {
    **types(
        "admissionregistration.v1",
        ValidatingWebhookConfiguration={"webhooks": unique("name")},
        MutatingWebhookConfiguration={"webhooks": unique("name")},
        ValidatingWebhook=_WEBHOOK,
        MutatingWebhook=_WEBHOOK,
        WebhookClientConfig=_CLIENT,
        ServiceReference=_SERVICE,
        RuleWithOperations=_RULE,
        NamedRuleWithOperations=(_RULE, {"resourceNames": (unique(), {"*": v.PATH_SEGMENT})}),
        MatchResources=_MATCHING,
        MatchCondition={"name": (REQUIRED, v.QUALIFIED), "expression": (REQUIRED, v.cel("bool"))},
        ValidatingAdmissionPolicy={"spec": REQUIRED},
        ValidatingAdmissionPolicySpec=(
            _MATCHING,
            choice("validations auditAnnotations", most=2),
            _variables_exist,
            {"matchConstraints.resourceRules": REQUIRED, "auditAnnotations": unique("key")},
        ),
        ParamKind={
            "apiVersion": (REQUIRED, form(v.matching(r"([-a-z0-9.]*/)?[a-z][-a-z0-9]*"), "an apiVersion")),
            "kind": (REQUIRED, _KIND),
        },
        Validation={
            "expression": v.cel("bool"),
            "messageExpression": v.cel("string"),
            "reason": (EVEN_EMPTY, one_of("Forbidden Invalid RequestEntityTooLarge")),
            "message": must(lambda text: text.strip() and "\n" not in text.strip(), "be one line of text"),
        },
        Variable={"name": form(v.matching("[_a-zA-Z][_a-zA-Z0-9]*"), "a CEL identifier"), "expression": v.cel()},
        AuditAnnotation={"key": v.LABEL_VALUE, "valueExpression": v.cel()},
        ValidatingAdmissionPolicyBinding={"spec": REQUIRED},
        ValidatingAdmissionPolicyBindingSpec={
            "policyName": (REQUIRED, v.SUBDOMAIN),
            "validationActions": (
                REQUIRED,
                unique(),
                must(lambda actions: not {"Deny", "Warn"} <= set(actions), "not hold both Deny and Warn"),
                {"*": one_of("Deny Warn Audit")},
            ),
        },
        ParamRef=(
            choice("name selector"),
            {"name": v.PATH_SEGMENT, "parameterNotFoundAction": (REQUIRED, one_of("Allow Deny"))},
        ),
    ),
    **types(
        "apiextensions.v1",
        CustomResourceDefinition=_crd_name,
        CustomResourceDefinitionSpec={
            "group": (v.SUBDOMAIN, form(lambda group: "." in group, "a domain with a dot")),
            "scope": one_of("Namespaced Cluster"),
            "preserveUnknownFields": forbidden,
            "versions": (
                unique("name"),
                must(lambda all_: sum(each.get("storage", False) for each in all_) == 1, "have one with storage: true"),
            ),
        },
        CustomResourceDefinitionNames=(
            {"plural singular shortNames.* categories.*": v.LETTER_FIRST_LABEL, "kind listKind": _KIND},
            must(lambda own: own.get("kind", "") != own.get("listKind"), "have a listKind that differs from kind"),
        ),
        CustomResourceDefinitionVersion=(
            {"name": v.LETTER_FIRST_LABEL, "schema.openAPIV3Schema": (REQUIRED, structural)},
            unless("deprecated", {"deprecationWarning": forbidden}),
        ),
        CustomResourceColumnDefinition={
            "type": one_of("integer number string boolean date"),
            "format": one_of("int32 int64 float double byte date date-time password"),
            "jsonPath": _JSON_PATH,
        },
        SelectableField={"jsonPath": _JSON_PATH},
        CustomResourceSubresourceScale={
            "specReplicasPath": form(v.matching(r"\.spec\..*"), "a path under .spec"),
            "statusReplicasPath": form(v.matching(r"\.status\..*"), "a path under .status"),
            "labelSelectorPath": form(v.matching(r"\.(spec|status)\..*"), "a path under .spec or .status"),
        },
        CustomResourceConversion=(
            {"strategy": one_of("None Webhook")},
            when("strategy=Webhook", {"webhook.clientConfig webhook.conversionReviewVersions": REQUIRED}),
            when("strategy=None", {"webhook.clientConfig webhook.conversionReviewVersions": forbidden}),
        ),
        WebhookConversion={"conversionReviewVersions": _REVIEW_VERSIONS},
        WebhookClientConfig=_CLIENT,
        ServiceReference=_SERVICE,
    ),
    **types(
        "apiregistration.v1",
        APIService=({"spec": REQUIRED}, _api_service_name),
        APIServiceSpec=(
            {
                "group": v.SUBDOMAIN,
                "version": (REQUIRED, v.LETTER_FIRST_LABEL),
                "groupPriorityMinimum": (REQUIRED, between(1, 20000)),
                "versionPriority": (REQUIRED, between(1, 1000)),
                "service": {"namespace name": REQUIRED, "port": v.PORT},
            },
            when("insecureSkipTLSVerify", {"caBundle": forbidden}),
            unless("service", {"caBundle insecureSkipTLSVerify": forbidden}),
        ),
    ),
}
