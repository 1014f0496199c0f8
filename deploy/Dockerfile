# From the repository's root: docker build -f deploy/Dockerfile -t baton:0.1.0 .
FROM maven:3.9-eclipse-temurin-17 AS build
WORKDIR /src
COPY . .
RUN --mount=type=cache,target=/root/.m2 \
    mvn -B -q -Dmaven.test.skip -pl node -am package \
    && mkdir /opt/baton \
    && tar -xzf target/baton-*.tar.gz -C /opt/baton --strip-components=1

FROM eclipse-temurin:17-jre
RUN useradd --uid 10001 --user-group --create-home baton
COPY --from=build /opt/baton /opt/baton
# A number, so that Kubernetes can tell that it is not root.
USER 10001:10001
ENV PATH=/opt/baton/bin:$PATH
EXPOSE 7400 7480
ENTRYPOINT ["baton"]
CMD ["run", "--config", "/etc/baton/baton.yaml"]
