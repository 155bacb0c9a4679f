# From the repository's root: docker build -f deploy/Dockerfile -t windfall:0.2.0 .
FROM python:3.11-slim AS base
# The image is read-only when it runs, so all bytecode is compiled now. This one comes without Python's own.
RUN python -m compileall -q -x '/(tests?|site-packages)/' "$(python -c 'import os; print(os.path.dirname(os.__file__))')"

FROM base AS build
RUN pip install --no-cache-dir uv==0.13.15 && uv venv /opt/windfall
ENV VIRTUAL_ENV=/opt/windfall UV_COMPILE_BYTECODE=1 UV_NO_CACHE=1
WORKDIR /source
COPY requirements.lock ./
RUN uv pip install -r requirements.lock
COPY README.md pyproject.toml ./
COPY examples/player examples/player
COPY libs libs
COPY protos protos
COPY services services
COPY tools/windfall tools/windfall
RUN uv pip install --no-deps .

FROM base
COPY --from=build /opt/windfall /opt/windfall
ENV PATH=/opt/windfall/bin:$PATH PYTHONUNBUFFERED=1 HOME=/tmp
# A number, because Kubernetes can't check runAsNonRoot against a name.
USER 10001:10001
EXPOSE 50051 50052 8080 9464
ENTRYPOINT ["windfall"]
CMD ["--help"]
