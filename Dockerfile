# Any Debian 12 or later will do as the base.
ARG BASE=debian:bookworm-slim

FROM $BASE AS build
RUN apt-get update && apt-get install --yes --no-install-recommends ca-certificates python3-venv
COPY requirements/run.txt /source/requirements/
RUN python3 -m venv /opt/siteops && /opt/siteops/bin/pip install --no-cache-dir --requirement /source/requirements/run.txt
COPY . /source
RUN /opt/siteops/bin/pip install --no-cache-dir --no-deps /source

FROM $BASE
# MariaDB is for restore drills, which load each dump into a server of their own. Playwright needs libatomic1.
RUN apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends \
        ca-certificates chromium fonts-dejavu-core fonts-wqy-microhei git libatomic1 mariadb-client-core \
        mariadb-server-core python3 restic tini \
    && rm -r /var/lib/apt/lists/* \
    && useradd --system --uid 10001 --no-log-init --home-dir /var/lib/siteops siteops \
    && install --directory --owner siteops --mode 700 /var/lib/siteops
COPY --from=build /opt/siteops /opt/siteops

ENV PATH=/opt/siteops/bin:/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin SITEOPS_DATA_DIR=/var/lib/siteops
USER 10001
VOLUME /var/lib/siteops
EXPOSE 8000
HEALTHCHECK --start-period=60s \
    CMD ["python", "-c", "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8000/readyz', timeout=10)"]
ENTRYPOINT ["tini", "--", "siteops"]
CMD ["serve", "--host", "0.0.0.0"]
