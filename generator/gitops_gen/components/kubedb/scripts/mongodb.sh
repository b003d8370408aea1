mkdir -p "$HOME/.mongodb/mongosh"
echo '{"enableTelemetry": false}' >"$HOME/.mongodb/mongosh/config"

shell() {
  mongosh --nodb --quiet --eval "
    const {HOST, PORT, NAME, PASSWORD, SUPERUSER_PASSWORD} = process.env;
    const login = 'root:' + encodeURIComponent(SUPERUSER_PASSWORD);
    const own = new Mongo('mongodb://' + login + '@' + HOST + ':' + PORT + '/admin?directConnection=true').getDB(NAME);
    $1"
}

answers() {
  shell 'if (!own.runCommand({isMaster: 1}).ismaster) quit(1)'
}

set_up() {
  shell "
    const user = {pwd: PASSWORD, roles: ['readWrite', 'dbAdmin']};
    if (own.getUser(NAME)) own.updateUser(NAME, user); else own.createUser({user: NAME, ...user});"
}

count_contents() {
  shell 'print(own.getCollectionNames().length)'
}
