<configuration>
  <!-- The simulation changes leaders many thousand times. -->
  <root level="OFF"/>
</configuration>
