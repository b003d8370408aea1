"""The database versions that the pinned KubeDB chart installs. Its webhook refuses any other."""

RELEASE = "v2026.7.10"
_NAMES = {
    "MariaDB": """
        10.10.7 10.11.6 10.4.32 10.5.23 10.6.16 11.0.4 11.1.3 11.2.2 11.3.2 11.4.3 11.5.2 11.6.2 11.8.5 12.1.2
    """,
    "MongoDB": """
        4.4.26 percona-4.4.26 percona-5.0.29 5.0.31 6.0.24 percona-6.0.24 percona-7.0.18 7.0.21 7.0.28 percona-7.0.28
        8.0.10 8.0.17 percona-8.0.17 percona-8.0.8
    """,
    "MySQL": """
        5.7.42-debian 5.7.44 8.0.31-innodb 8.0.35 8.0.36 8.1.0 8.2.0 8.4.2 8.4.3 8.4.8 9.0.1 9.1.0 9.4.0 9.6.0
    """,
    "Postgres": """
        10.23 10.23-bullseye 11.22 11.22-bookworm 11-bullseye-postgis 12.17 12.17-bookworm 12-bullseye-postgis 12.22
        12.22-bookworm 13.13 13.13-bookworm 13-bullseye-postgis timescaledb-2.14.2-pg13 13.18 13.18-bookworm 13.20
        13.20-bookworm 13.21 13.21-bookworm 14.10 14.10-bookworm 14-bullseye-postgis timescaledb-2.14.2-pg14 14.13
        14.13-bookworm 14.15 14.15-bookworm 14.17 14.17-bookworm 14.18 14.18-bookworm 14.21 14.21-bookworm 14.22
        14.22-bookworm 15.10 15.10-bookworm 15.12-documentdb 15.12 15.12-bookworm 15.13 15.13-bookworm 15.16
        15.16-bookworm 15.17 15.17-bookworm 15.5 15.5-bookworm timescaledb-2.14.2-pg15 15-bullseye-postgis 15.8
        15.8-bookworm 16.1 16.1-bookworm 16.10 16.10-bookworm 16.12 16.12-bookworm 16.13-bookworm-ext 16.13-ext 16.13
        16.13-bookworm timescaledb-2.14.2-pg16 16.2-bullseye-postgis 16.4 16.4-bookworm 16.6 16.6-bookworm
        16.8-documentdb 16.8 16.8-bookworm 16.9 16.9-bookworm 17.2 17.2-bookworm 17.4-documentdb 17.4 17.4-bookworm
        17.5 17.5-bookworm 17.8 17.8-bookworm 17.9-bookworm-ext 17.9-ext 17.9 17.9-bookworm 18.2 18.2-bookworm
        18.3-bookworm-ext 18.3-ext 18.3 18.3-bookworm
    """,
    "Redis": """
        4.0.11 5.0.14 6.0.20 6.2.14 6.2.16 7.0.14 7.0.15 7.2.3 7.2.4 valkey-7.2.5 7.2.6 valkey-7.2.9 7.4.0 7.4.1 7.4.6
        valkey-8.0.3 8.0.4 valkey-8.1.1 8.2.2
    """,
}
VERSIONS = {kind: names.split() for kind, names in _NAMES.items()}


def has_stash_task(kind: str, version: str) -> bool:
    return not version.startswith({"Postgres": ("18.",), "Redis": ("4.", "valkey-")}.get(kind, ()))
