<clickhouse>
  <users_config>{{html .UsersFile}}</users_config>
  <timezone>UTC</timezone>
  <!-- The rest is left to Assay itself, and to the file cache. -->
  <max_server_memory_usage_to_ram_ratio>0.6</max_server_memory_usage_to_ram_ratio>
  <logger>
    <size>10M</size>
    <count>3</count>
  </logger>
  <backups>
    <allowed_path>{{html .BackupDir}}</allowed_path>
  </backups>
  {{- with .RemoteServers}}
  <remote_servers>{{.}}</remote_servers>
  {{- end}}
  <access_control_improvements>
    <select_from_system_db_requires_grant>true</select_from_system_db_requires_grant>
    <settings_constraints_replace_previous>true</settings_constraints_replace_previous>
  </access_control_improvements>
</clickhouse>
