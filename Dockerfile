# One image for every service: the command picks gateway, worker, discovery or serve.

# The jars are the same on every platform, so they are built on the builder's own.
FROM --platform=$BUILDPLATFORM maven:3.9-eclipse-temurin-17 AS build
WORKDIR /src
COPY . .
RUN --mount=type=cache,target=/root/.m2 \
    mvn --batch-mode --no-transfer-progress -Dmaven.test.skip package

# Most agent CLIs need Node. The process engine needs glibc 2.34, which rules out Alpine.
FROM node:24-bookworm-slim
# Bubblewrap and socat are for workers that confine their agents.
# The JRE's package fails to install without the directory for its manual, which slim images lack.
RUN mkdir -p /usr/share/man/man1 \
    && apt-get update \
    && apt-get install --yes --no-install-recommends \
        bubblewrap ca-certificates curl git git-lfs openjdk-17-jre-headless openssh-client procps \
        socat tini \
    && rm -rf /var/lib/apt/lists/* \
    && groupadd --gid 10001 drover \
    && useradd --uid 10001 --gid 10001 --create-home --shell /bin/bash drover

# Agent CLIs to install, as npm names them, with spaces between.
ARG NPM_PACKAGES=""
RUN if [ -n "$NPM_PACKAGES" ]; then npm install --global $NPM_PACKAGES && rm -rf /root/.npm; fi

COPY --from=build /src/services/launcher/target/lib /opt/drover/lib
COPY --from=build /src/services/launcher/target/drover.jar /opt/drover/drover.jar
COPY --from=build /src/services/launcher/target/commands /opt/drover/commands
COPY --chmod=644 deploy/launch.sh /opt/drover/libexec/launch.sh
COPY --chmod=755 deploy/drover /opt/drover/bin/drover
# The class archives are made here, so that no container spends its start on them.
RUN /opt/drover/bin/drover --prepare

ENV PATH=/opt/drover/bin:$PATH \
    HOME=/home/drover \
    LANG=C.UTF-8 \
    DROVER_AUTO_PREPARE=false \
    DROVER_HOST=0.0.0.0 \
    DROVER_PROBES=0.0.0.0:5244
# A number, because Kubernetes cannot tell from a name that the user is not root.
USER 10001:10001
WORKDIR /home/drover
EXPOSE 5243 5244

# tini collects orphans. It passes SIGTERM to Drover alone, so agents go on during a drain.
ENTRYPOINT ["tini", "--", "drover"]
CMD ["serve"]
