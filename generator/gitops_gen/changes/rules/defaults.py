"""What the API server fills into pod and claim templates. To write one out, or stop doing so, changes nothing."""

from gitops_gen.changes.fields import Delta, Steps

_DEFAULTS: dict[Steps, object] = {
    ("spec", "dnsPolicy"): "ClusterFirst",
    ("spec", "restartPolicy"): "Always",
    ("spec", "schedulerName"): "default-scheduler",
    ("spec", "securityContext"): {},
    ("spec", "terminationGracePeriodSeconds"): 30,
    ("spec", "volumeMode"): "Filesystem",
    ("status", "phase"): "Pending",
}
_IN_LIST_ENTRIES: dict[Steps, object] = {
    ("containers", "terminationMessagePath"): "/dev/termination-log",
    ("containers", "terminationMessagePolicy"): "File",
    ("ports", "protocol"): "TCP",
    ("volumeClaimTemplates", "apiVersion"): "v1",
    ("volumeClaimTemplates", "kind"): "PersistentVolumeClaim",
    ("volumeMounts", "readOnly"): False,
}


def spelt_out(delta: Delta) -> bool:
    values = [value for value in (delta.before, delta.after) if value is not None]
    return values in ([_DEFAULTS.get(delta.path[-2:])], [_IN_LIST_ENTRIES.get(delta.path[-3::2])])
