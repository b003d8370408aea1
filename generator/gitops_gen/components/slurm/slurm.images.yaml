---
version: "1.2.1"
values:
  controller.slurmctld.image.repository: ghcr.io/slinkyproject/slurmctld
  controller.reconfigure.image.repository: ghcr.io/slinkyproject/slurmctld
  controller.logfile.image.repository: docker.io/library/alpine
  restapi.slurmrestd.image.repository: ghcr.io/slinkyproject/slurmrestd
  accounting.slurmdbd.image.repository: ghcr.io/slinkyproject/slurmdbd
  loginsetDefaults.login.image.repository: ghcr.io/slinkyproject/login
  loginsetDefaults.initconf.image.repository: docker.io/library/alpine
  nodesetDefaults.slurmd.image.repository: ghcr.io/slinkyproject/slurmd
  nodesetDefaults.logfile.image.repository: docker.io/library/alpine
images:
- docker.io/library/alpine:3.22
- ghcr.io/slinkyproject/login-pyxis:26.05-ubuntu26.04
- ghcr.io/slinkyproject/login:26.05-ubuntu26.04
- ghcr.io/slinkyproject/slurmctld:26.05-ubuntu26.04
- ghcr.io/slinkyproject/slurmd-pyxis:26.05-ubuntu26.04
- ghcr.io/slinkyproject/slurmd:26.05-ubuntu26.04
- ghcr.io/slinkyproject/slurmdbd:26.05-ubuntu26.04
- ghcr.io/slinkyproject/slurmrestd:26.05-ubuntu26.04
