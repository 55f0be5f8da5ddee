FROM python:3.13-slim

COPY pyproject.toml constraints.txt README.md /src/
COPY app /src/app
COPY workers /src/workers
RUN pip install --no-cache-dir -c /src/constraints.txt /src \
    && rm -r /src \
    && useradd --uid 10001 --create-home actiond \
    && install -d -o actiond -m 700 /data

USER 10001
WORKDIR /home/actiond
ENV ACTIOND_HOST=0.0.0.0 ACTIOND_PORT=8000 ACTIOND_DATA=/data
VOLUME /data
EXPOSE 8000
HEALTHCHECK --interval=10s --start-period=30s CMD ["python", "-c", \
    "import os, urllib.request; urllib.request.urlopen(f'http://127.0.0.1:{os.environ[\"ACTIOND_PORT\"]}/readyz', timeout=8)"]
ENTRYPOINT ["actiond"]
CMD ["serve"]
