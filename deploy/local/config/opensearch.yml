discovery.type: single-node
network.host: 127.0.0.1
http.port: $http
transport.port: $transport
path.data: $home/data
path.logs: $home/logs
# A developer's disk is often fuller than OpenSearch would write to.
cluster.routing.allocation.disk.threshold_enabled: false
