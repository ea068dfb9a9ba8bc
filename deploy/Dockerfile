# From the repository's root: docker build -f deploy/Dockerfile .
FROM python:3.15-slim
# ".[models]" adds torch and transformers, for a worker that runs models.
ARG PACKAGE=.
COPY . /source
RUN cd /source && pip install --no-cache-dir --constraint requirements.txt "$PACKAGE" \
    && useradd --create-home --uid 1000 wizardlab \
    && install -d -o wizardlab -m 700 /data
USER wizardlab
ENV WIZARDLAB_HOME=/data HF_HOME=/data/huggingface
VOLUME /data
ENTRYPOINT ["wizardlab"]
CMD ["serve", "--host", "0.0.0.0"]
