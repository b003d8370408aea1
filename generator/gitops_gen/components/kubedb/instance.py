"""A database as KubeDB runs it, and the names that follow from it."""

from dataclasses import dataclass

from gitops_gen.components.backends.databases import DatabaseRequest
from gitops_gen.components.backends.secrets import Template, Value
from gitops_gen.components.kubedb.engines import ENGINES, Engine
from gitops_gen.components.kubedb.settings import KubeDb
from gitops_gen.model.settings import OnRemove

REPLICA_SET = "rs0"


@dataclass(frozen=True)
class Instance(DatabaseRequest):
    @property
    def engine(self) -> Engine:
        return ENGINES[self.settings.engine]

    @property
    def operator(self) -> KubeDb:
        return self.ctx.env.component(KubeDb) or KubeDb()

    @property
    def name(self) -> str:
        """Of the object, and of the Service that the operator makes for its primary."""
        return f"{self.ctx.name}-db"

    @property
    def schema(self) -> str:
        """Redis only numbers its databases."""
        return "0" if self.is_redis else self.settings.name or self.ctx.name.replace("-", "_")

    @property
    def user(self) -> str:
        return self.engine.superuser if self.is_redis else self.schema

    @property
    def superuser_secret(self) -> str:
        return f"{self.name}-auth"

    @property
    def user_secret(self) -> str:
        """It has the keys `password` and `url`."""
        return f"{self.name}-user"

    @property
    def is_redis(self) -> bool:
        return self.settings.engine == "redis"

    @property
    def is_replicated(self) -> bool:
        return self.settings.replicas > 1

    @property
    def on_remove(self) -> OnRemove:
        return "delete" if self.ctx.copy else self.settings.on_remove or self.unit.on_remove

    def url(self, password_key: str) -> Template:
        options = f"?replicaSet={REPLICA_SET}" if self.settings.engine == "mongodb" and self.is_replicated else ""
        return [
            f"{self.engine.scheme}://{self.user}:",
            Value(password_key, url_encoded=True),
            f"@{self.name}:{self.engine.port}/{self.schema}{options}",
        ]

    def refuse(self, key: str, message: str) -> None:
        self.ctx.refuse((*self.at, key), message)
