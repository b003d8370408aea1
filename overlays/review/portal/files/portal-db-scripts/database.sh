# Waits for the database, then does one task. Both can be repeated.
#   set-up   makes the schema NAME and its user, and sets that user's password
#   inspect  leaves the file ~/empty if the schema holds nothing
# No password is an argument of a program, since any process of the node can read those.
set -eu
. "${0%/*}/engine.sh"

until answers >/dev/null; do
  sleep 5
done

case $1 in
  set-up)
    set_up
    ;;
  inspect)
    count=$(count_contents)
    echo "Tables, collections or keys in $NAME: $count"
    if [ "$count" = 0 ]; then : >"$HOME/empty"; fi
    ;;
esac
