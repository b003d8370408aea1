"""The containers that talk to a database as its superuser. Their scripts are in `scripts/`."""

from pathlib import Path

from gitops_gen.components.kubedb.instance import Instance
from gitops_gen.components.shared import containers, hooks
from gitops_gen.kube.objects import Manifest

_FOLDER = Path(__file__).with_name("scripts")


def config_map(db: Instance) -> str:
    return f"{db.name}-scripts"


def add_scripts(db: Instance) -> str:
    """Returns the name of their ConfigMap."""
    files = {"database.sh": "database.sh", "engine.sh": db.engine.script}
    files |= {"restore.sh": "restore.sh"} if db.settings.restore_from else {}
    db.unit.config_files[config_map(db)] = {key: hooks.script(_FOLDER / file) for key, file in files.items()}
    return config_map(db)


def step(db: Instance, task: str) -> Manifest:
    texts = {"HOST": db.name, "PORT": str(db.engine.port), "NAME": db.schema}
    secrets = {"SUPERUSER_PASSWORD": (db.superuser_secret, "password"), "PASSWORD": (db.user_secret, "password")}
    return hooks.container(task, db.engine.client, "database.sh", task, env=containers.variables(texts, secrets))
