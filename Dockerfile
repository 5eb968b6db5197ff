FROM python:3.11-slim-bookworm AS build
WORKDIR /src
COPY . .
RUN python -m venv /opt/cardiac-cds \
    && /opt/cardiac-cds/bin/pip install --no-cache-dir --constraint constraints.txt ".[postgres]"

FROM python:3.11-slim-bookworm
RUN useradd --uid 10001 --no-create-home --home-dir /data --shell /usr/sbin/nologin cds \
    && install -d -o 10001 -m 0700 /data
COPY --from=build /opt/cardiac-cds /opt/cardiac-cds
ENV PATH=/opt/cardiac-cds/bin:$PATH \
    XDG_DATA_HOME=/data
USER 10001
WORKDIR /data
# The SQLite store, or with PostgreSQL the audit entries that wait out an outage.
VOLUME /data
EXPOSE 8080
HEALTHCHECK --interval=30s --timeout=5s --start-period=30s \
    CMD ["python", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8080); c.request('GET', '/health'); raise SystemExit(c.getresponse().status != 200)"]
ENTRYPOINT ["cardiac-cds"]
CMD ["serve", "--host", "0.0.0.0", "--port", "8080"]
