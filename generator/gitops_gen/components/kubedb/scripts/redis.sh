export REDISCLI_AUTH="$SUPERUSER_PASSWORD"

ask() {
  redis-cli -e -h "$HOST" -p "$PORT" "$@"
}

answers() {
  ask PING
}

# Redis has one user and no schemas.
set_up() {
  :
}

# KubeDB's health check keeps a key of its own.
count_contents() {
  ask EVAL "
    local count = -redis.call('EXISTS', 'kubedb_health_checker')
    for keys in redis.call('INFO', 'keyspace'):gmatch('keys=(%d+)') do count = count + keys end
    return count" 0
}
