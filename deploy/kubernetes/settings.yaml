# The variables that every component gets. Put limits here, so that the components agree on them.
apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
data:
  ACTIOND_BLOBS: s3://your-bucket/actiond
  # Each replica in brokers.yaml, by its own name.
  ACTIOND_BROKER: tcp://broker-0.broker:5570,tcp://broker-1.broker:5570
  ACTIOND_LOG_FORMAT: json
  # Only /tmp can be written.
  ACTIOND_DATA: /tmp/data
  HOME: /tmp
