<configuration>
  <appender name="stderr" class="ch.qos.logback.core.ConsoleAppender">
    <target>System.err</target>
    <encoder><pattern>%d{HH:mm:ss.SSS} %-5level %logger{0}: %msg%n</pattern></encoder>
  </appender>
  <!-- Looking for Docker logs errors where there is none; the stack says so itself. -->
  <logger name="org.testcontainers" level="OFF"/>
  <logger name="org.apache.zookeeper.ClientCnxn" level="ERROR"/>
  <!-- At full speed, the baseline warns of each measurement that it drops. -->
  <logger name="io.debezium.metrics" level="ERROR"/>
  <root level="WARN"><appender-ref ref="stderr"/></root>
</configuration>
