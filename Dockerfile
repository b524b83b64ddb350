# docker build -t toolsight .                              for a CPU
# docker build -t toolsight --build-arg EXTRAS=gpu .       for an NVIDIA GPU; gpu,train can also teach
FROM python:3.13-slim-trixie AS build
ARG EXTRAS=""
COPY . /source
# pyproject.toml bounds the versions.
# hadolint ignore=DL3013
RUN python -m venv /opt/toolsight \
    && /opt/toolsight/bin/pip install --no-cache-dir "/source${EXTRAS:+[$EXTRAS]}"

# The wheels bring FFmpeg and CUDA's libraries, and the container runtime brings the driver.
FROM python:3.13-slim-trixie
COPY --from=build /opt/toolsight /opt/toolsight
RUN useradd --uid 10001 --home-dir /data --no-create-home --shell /usr/sbin/nologin toolsight \
    && install -d -o toolsight -g toolsight -m 750 /data
ENV PATH=/opt/toolsight/bin:$PATH \
    STATE_DIRECTORY=/data/state \
    NVIDIA_DRIVER_CAPABILITIES=compute,utility
USER 10001
WORKDIR /data
VOLUME /data
EXPOSE 7860
ENTRYPOINT ["toolsight"]
# It refuses to start without TOOLSIGHT_LOGIN.
CMD ["serve", "--host", "0.0.0.0", "--results", "/data/library"]
