# Makes a bucket, and a user that reaches only that bucket. It can be repeated, and deletes no object.
# Keys go through standard input, since any process of the node can read another's arguments.
set -eu
here=${0%/*}

until printf '%s\n%s\n' "$ROOT_USER" "$ROOT_PASSWORD" | mc alias set store "$ENDPOINT" --api S3v4 >/dev/null &&
  mc ls store >/dev/null; do
  sleep 5
done

mc mb --ignore-existing "store/$BUCKET"
mc admin policy create store "bucket-$BUCKET" "$here/policy.json"
printf '%s\n%s\n' "$AWS_ACCESS_KEY_ID" "$AWS_SECRET_ACCESS_KEY" | mc admin user add store >/dev/null
mc admin policy attach store "bucket-$BUCKET" --user "$AWS_ACCESS_KEY_ID" >/dev/null

if [ -f "$here/lifecycle.json" ]; then
  mc ilm rule import "store/$BUCKET" <"$here/lifecycle.json"
else
  case $(mc ilm rule export "store/$BUCKET" 2>/dev/null) in
    *gitops-gen-expiry*) mc ilm rule remove --id gitops-gen-expiry "store/$BUCKET" ;;
  esac
fi
