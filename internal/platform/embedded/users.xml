<clickhouse>
  <profiles>
    <default>
      <!-- These hold SQL. A view takes them over from its caller, and would run them with its definer's rights. -->
      <constraints>
        <additional_table_filters><readonly/></additional_table_filters>
        <additional_result_filter><readonly/></additional_result_filter>
        <parallel_replicas_custom_key><readonly/></parallel_replicas_custom_key>
      </constraints>
    </default>
    <!-- The boot query takes the one place, so nobody else gets in without a password. -->
    <boot>
      <max_sessions_for_user>1</max_sessions_for_user>
    </boot>
    <analyst>
      <!-- 2 lets BI tools change settings, within the constraints. -->
      <readonly>2</readonly>
      <allow_ddl>0</allow_ddl>
      <max_execution_time>60</max_execution_time>
      <max_memory_usage>4000000000</max_memory_usage>
      <max_memory_usage_for_user>4000000000</max_memory_usage_for_user>
      <max_concurrent_queries_for_user>8</max_concurrent_queries_for_user>
      <constraints>
        <max_execution_time><min>0.001</min><max>60</max></max_execution_time>
        <max_memory_usage><min>1</min><max>4000000000</max></max_memory_usage>
        <max_memory_usage_for_user><readonly/></max_memory_usage_for_user>
        <max_concurrent_queries_for_user><readonly/></max_concurrent_queries_for_user>
        <timeout_overflow_mode><readonly/></timeout_overflow_mode>
      </constraints>
    </analyst>
  </profiles>
  <users>
    <default>
      <password/>
      <networks><ip>127.0.0.1</ip></networks>
      <profile>boot</profile>
      <grants>
        <query>GRANT SYSTEM LISTEN, CREATE TEMPORARY TABLE ON *.*</query>
        <query>GRANT READ ON FILE</query>
      </grants>
    </default>
    <{{.User}}>
      <password>{{html .Password}}</password>
      <networks><ip>127.0.0.1</ip></networks>
      <profile>default</profile>
      <access_management>1</access_management>
    </{{.User}}>
    <{{.Analyst}}>
      <password>{{html .AnalystPassword}}</password>
      <networks><ip>127.0.0.1</ip></networks>
      <profile>analyst</profile>
      <default_database>{{.Database}}</default_database>
      <grants>
        <query>GRANT SHOW DATABASES ON {{.Database}}.*</query>
        {{- range .AnalystViews}}
        <query>GRANT SELECT ON {{$.Database}}.{{html .}}</query>
        {{- end}}
      </grants>
    </{{.Analyst}}>
  </users>
</clickhouse>
