FROM python:3.11-slim-bookworm

# Add ",neural" for the encoder and BiLSTM taggers. They bring PyTorch, which is several gigabytes.
ARG EXTRAS=oidc,spacy

RUN useradd --uid 10001 --home-dir /data --no-create-home goldspan \
    && install --directory --owner goldspan --group goldspan --mode 700 /data /secrets

COPY . /source
RUN pip install --no-cache-dir "/source[$EXTRAS]" && rm -rf /source

# Downloaded models are kept under HOME, so that is on the volume too. It is set only now, or the
# installation could leave files there that belong to root.
ENV GOLDSPAN_HOME=/data HOME=/data PYTHONUNBUFFERED=1
USER goldspan
WORKDIR /data
EXPOSE 8000
CMD ["goldspan", "serve", "--host", "0.0.0.0"]
