FROM python:3.11-slim

ENV PYTHONUNBUFFERED=1 PIP_NO_CACHE_DIR=1 SHIMAI_DATA=/data

COPY . /src
RUN pip install --constraint /src/constraints.txt /src \
    && useradd --create-home shimai \
    && install -d -o shimai -g shimai /data

USER shimai
WORKDIR /home/shimai
# Proves the install.
RUN shimai demo --data /tmp/demo && rm -r /tmp/demo

ENTRYPOINT ["shimai"]
CMD ["--help"]
