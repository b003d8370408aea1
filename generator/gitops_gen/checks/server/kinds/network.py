"""Services and their endpoints, Ingresses and NetworkPolicies."""

from gitops_gen.checks.server import values as v
from gitops_gen.checks.server.tables import (
    EVEN_EMPTY,
    REQUIRED,
    Fault,
    Faults,
    Versions,
    absent,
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
from gitops_gen.kube.objects import Manifest, dig


def _is_routable(text: str) -> bool:
    address = v.address(text)
    return address is not None and not (address.is_unspecified or address.is_loopback or address.is_link_local)


def _named_if_several(ports: list[Manifest]) -> Faults:
    for index, port in enumerate(ports):
        if len(ports) > 1 and not port.get("name"):
            yield Fault((index, "name"), "is required when there are several ports", "Name each port.")


def _cluster_addresses(spec: Manifest) -> Faults:
    if (addresses := spec.get("clusterIPs")) and addresses[0] != spec.get("clusterIP"):
        yield Fault(("clusterIPs",), "must start with the value of clusterIP", "Set both, or only clusterIP.")


def _exceptions_inside(block: Manifest) -> Faults:
    whole = v.network(block.get("cidr", ""))
    for index, part in enumerate(map(v.network, block.get("except", ()))):
        if whole and part and (part.network_address not in whole or part.prefixlen <= whole.prefixlen):
            yield Fault(("except", index), f"is not a smaller range inside {whole}", "Correct or remove it.")


def _port_range(port: Manifest) -> Faults:
    if "endPort" in port and not (isinstance(port.get("port"), int) and port["port"] <= port["endPort"]):
        yield Fault(("endPort",), "needs a port that is a number, and no higher", "Set port to the start of the range.")


def _one_class(ingress: Manifest) -> Faults:
    old, new = (
        dig(ingress, "metadata", "annotations", "kubernetes.io/ingress.class"),
        dig(ingress, "spec", "ingressClassName"),
    )
    if None not in (old, new) and old != new:
        yield Fault(
            ("spec", "ingressClassName"), "differs from the annotation kubernetes.io/ingress.class", "Keep one."
        )


def _is_clean_path(path: str) -> bool:
    return not any(part in path for part in ("//", "/./", "/../", "%2f", "%2F")) and not path.endswith(("/..", "/."))


_ROUTABLE = form(_is_routable, "an IP address that other hosts can reach")
_CLUSTER_IP = form(lambda text: text == "None" or v.address(text), 'an IP address or "None"')
_SERVICE_NAME = (Versions(v.LETTER_FIRST_LABEL, before=36), Versions(v.DNS_LABEL, since=36))
_PORT = {"name": v.DNS_LABEL, "protocol": v.PROTOCOL, "appProtocol": (EVEN_EMPTY, v.QUALIFIED)}
_TRAFFIC = one_of("Cluster Local")
TYPES = {
    **types(
        "core.v1",
        Service={"spec": REQUIRED},
        ServiceSpec=(
            {
                "type": one_of("ClusterIP NodePort LoadBalancer ExternalName"),
                "selector": v.LABELS,
                "ports": (
                    _named_if_several,
                    unique("name"),
                    unique("port", "protocol"),
                    unique("nodePort", "protocol"),
                ),
                "clusterIP clusterIPs.*": _CLUSTER_IP,
                "externalIPs.*": _ROUTABLE,
                "sessionAffinity": one_of("None ClientIP"),
                "externalTrafficPolicy": _TRAFFIC,
                "internalTrafficPolicy": (EVEN_EMPTY, _TRAFFIC),
                "ipFamilies": (unique(), {"*": one_of("IPv4 IPv6")}),
                "ipFamilyPolicy": (EVEN_EMPTY, one_of("SingleStack PreferDualStack RequireDualStack")),
                "trafficDistribution": (EVEN_EMPTY, one_of("PreferClose PreferSameZone PreferSameNode")),
                "loadBalancerClass": (EVEN_EMPTY, v.QUALIFIED),
                "loadBalancerSourceRanges.*": lambda text: v.CIDR(text.strip()),
            },
            _cluster_addresses,
            unless("type=ExternalName", unless("clusterIP=None", {"ports": REQUIRED})),
            when("type=ClusterIP", {"ports.*.nodePort": forbidden}),
            when("type=NodePort,LoadBalancer", {"clusterIP": v.IP}),
            when("type=ClusterIP", unless("externalIPs", {"externalTrafficPolicy": forbidden})),
            when(
                "type=ExternalName",
                {"externalName": (REQUIRED, lambda name: v.SUBDOMAIN(name.removesuffix(".")))},
                {"clusterIP ipFamilies ipFamilyPolicy externalTrafficPolicy": forbidden},
            ),
            unless(
                "type=LoadBalancer",
                {"loadBalancerSourceRanges loadBalancerClass": forbidden, "healthCheckNodePort": forbidden},
                {"allocateLoadBalancerNodePorts": absent},
            ),
            unless("externalTrafficPolicy=Local", {"healthCheckNodePort": forbidden}),
            when("sessionAffinity=ClientIP", {"sessionAffinityConfig.clientIP.timeoutSeconds": between(1, 86400)}),
        ),
        ServicePort=(_PORT, {"port": (REQUIRED, v.PORT), "targetPort": v.port_or_name}),
        EndpointSubset=(choice("addresses notReadyAddresses", most=2), {"ports": _named_if_several}),
        EndpointAddress={"ip": _ROUTABLE, "hostname": v.DNS_LABEL, "nodeName": (EVEN_EMPTY, v.SUBDOMAIN)},
        EndpointPort=(_PORT, {"port": (REQUIRED, v.PORT)}),
    ),
    **types(
        "discovery.v1",
        EndpointSlice=(
            {"addressType": one_of("IPv4 IPv6 FQDN"), "ports": unique("name"), "endpoints": longest(1000)},
            when("addressType=IPv4,IPv6", {"endpoints.*.addresses.*": _ROUTABLE}),
            when("addressType=IPv6", {"endpoints.*.addresses.*": form(lambda text: ":" in text, "an IPv6 address")}),
        ),
        Endpoint={"hostname": (EVEN_EMPTY, v.DNS_LABEL), "nodeName": (EVEN_EMPTY, v.SUBDOMAIN)},
        EndpointPort=(_PORT, {"protocol": (EVEN_EMPTY, must(bool, "not be empty"))}),
    ),
    **types(
        "networking.v1",
        Ingress=({"spec": REQUIRED}, _one_class),
        IngressSpec=(choice("rules defaultBackend", most=2), {"ingressClassName": (EVEN_EMPTY, v.SUBDOMAIN)}),
        IngressRule={"host": (v.HOST_PATTERN, form(lambda host: not v.address(host), "a name", "Leave the host out."))},
        IngressTLS={"hosts.*": v.HOST_PATTERN, "secretName": v.SUBDOMAIN},
        HTTPIngressPath=(
            {"pathType": one_of("Exact Prefix ImplementationSpecific"), "path": v.ABSOLUTE},
            when("pathType=Exact,Prefix", {"path": (REQUIRED, form(_is_clean_path, 'free of "//", "." and ".."'))}),
        ),
        IngressBackend=(
            choice("service resource"),
            {"resource": {"apiGroup": (EVEN_EMPTY, v.SUBDOMAIN), "kind name": (REQUIRED, v.PATH_SEGMENT)}},
        ),
        IngressServiceBackend={"name": _SERVICE_NAME, "port": REQUIRED},
        ServiceBackendPort=(choice("name number"), {"name": v.PORT_NAME, "number": v.PORT}),
        IngressClass={"spec.controller": (REQUIRED, v.DOMAIN_PATH, longest(250))},
        IngressClassParametersReference=(
            {"apiGroup": (EVEN_EMPTY, v.SUBDOMAIN), "kind name": v.PATH_SEGMENT, "scope": one_of("Cluster Namespace")},
            when("scope=Namespace", {"namespace": (REQUIRED, v.DNS_LABEL)}),
            unless("scope=Namespace", {"namespace": forbidden}),
        ),
        NetworkPolicySpec={"policyTypes": (longest(2), {"*": one_of("Ingress Egress")})},
        NetworkPolicyPort=(
            {"protocol": v.PROTOCOL, "port": (EVEN_EMPTY, v.port_or_name), "endPort": v.PORT},
            _port_range,
        ),
        NetworkPolicyPeer=(
            choice("podSelector namespaceSelector ipBlock", most=3),
            when("ipBlock", {"podSelector namespaceSelector": forbidden}),
        ),
        IPBlock=({"cidr except.*": v.CIDR}, _exceptions_inside),
    ),
}
