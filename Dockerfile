# docker build -t fuzzyweb . && docker run --rm -p 127.0.0.1:5000:5000 fuzzyweb

FROM node:22-bookworm-slim AS node

FROM python:3.12-slim-bookworm AS build
COPY --from=node /usr/local/bin/ /opt/node/bin/
COPY --from=node /usr/local/lib/node_modules/ /opt/node/lib/node_modules/
ENV PATH="/opt/node/bin:${PATH}"
WORKDIR /source
COPY . .
RUN python -m venv /opt/fuzzyweb && /opt/fuzzyweb/bin/pip install --no-cache-dir .

FROM python:3.12-slim-bookworm
COPY --from=build /opt/fuzzyweb /opt/fuzzyweb
ENV PATH="/opt/fuzzyweb/bin:${PATH}"
RUN useradd --create-home --uid 1000 fuzzyweb
USER 1000
WORKDIR /home/fuzzyweb
EXPOSE 5000
HEALTHCHECK --interval=30s --timeout=5s --start-period=20s \
    CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:5000/health', timeout=4)"]
# Arguments after the image's name, such as --allow-host NAME, are added to these.
ENTRYPOINT ["fuzzyweb", "serve", "--host", "0.0.0.0", "--no-browser"]
