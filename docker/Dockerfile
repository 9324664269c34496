# Build from the root of the repository: docker build -f docker/Dockerfile .
FROM python:3.11-slim-trixie AS build
ENV PATH=/opt/harmtrace/bin:$PATH PIP_NO_CACHE_DIR=1
WORKDIR /source
COPY scripts/install_torch.py scripts/
RUN python -m venv /opt/harmtrace && /opt/harmtrace/bin/python scripts/install_torch.py
COPY . .
RUN pip install .

FROM python:3.11-slim-trixie
# For `backup` and `restore`. Its major version must be the server's, in compose.yaml.
RUN apt-get update \
 && apt-get install -y --no-install-recommends postgresql-client-17 \
 && rm -rf /var/lib/apt/lists/* \
 && useradd --uid 10001 --create-home harmtrace \
 && install -d -o harmtrace -g harmtrace -m 700 /data
COPY --from=build /opt/harmtrace /opt/harmtrace
ENV PATH=/opt/harmtrace/bin:$PATH PYTHONUNBUFFERED=1
USER harmtrace
WORKDIR /home/harmtrace

# Any command makes a site key, and none may stay in the image. The build fails, and does not fall
# back to PyTorch, if the encoder did not compile.
RUN HARMTRACE_DATA=/tmp/scratch harmtrace prepare_encoder \
 && rm -r /tmp/scratch \
 && ls .cache/harmtrace/encoder-*/model.onnx

ENV HARMTRACE_DATA=/data
VOLUME /data
EXPOSE 8000
CMD ["harmtrace", "serve", "--host", "0.0.0.0", "--port", "8000"]
