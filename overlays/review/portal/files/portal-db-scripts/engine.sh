export MYSQL_PWD="$SUPERUSER_PASSWORD"
client=$(command -v mariadb || command -v mysql)

sql() {
  "$client" --host "$HOST" --port "$PORT" --user root --connect-timeout 10 --batch --skip-column-names
}

answers() {
  echo 'SELECT 1' | sql
}

set_up() {
  password=$(printf %s "$PASSWORD" | sed "s/[\\\\']/\\\\&/g")
  sql <<SQL
CREATE DATABASE IF NOT EXISTS \`$NAME\` CHARACTER SET utf8mb4;
CREATE USER IF NOT EXISTS '$NAME'@'%' IDENTIFIED BY '$password';
ALTER USER '$NAME'@'%' IDENTIFIED BY '$password';
GRANT ALL ON \`$NAME\`.* TO '$NAME'@'%';
SQL
}

count_contents() {
  echo "SELECT count(*) FROM information_schema.tables WHERE table_schema = '$NAME'" | sql
}
