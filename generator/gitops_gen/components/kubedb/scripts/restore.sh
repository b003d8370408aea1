# Creates the RestoreSession in MANIFEST if the step before found the database empty, and waits for its end.
# PATIENCE is how many seconds it may take to start.
set -eu

phase() {
  kubectl get "$SESSION" --ignore-not-found --output 'go-template={{or .status.phase "Pending"}}'
}

phase=$(phase)
if [ -f "$HOME/empty" ] && [ "$phase" != Running ] && [ "$phase" != Succeeded ]; then
  kubectl delete "$SESSION" --ignore-not-found --wait=false
  while [ -n "$(phase)" ]; do sleep 1; done
  printf %s "$MANIFEST" | kubectl create --filename -
elif [ -z "$phase" ] || [ "$phase" = Succeeded ] || [ "$phase" = Pending ]; then
  if [ "$phase" = Pending ]; then kubectl delete "$SESSION" --wait=false; fi
  echo "The database is in use or was restored before, so nothing is restored."
  exit 0
fi

deadline=$(($(date +%s) + PATIENCE))
while phase=$(phase) && [ "$phase" != Succeeded ]; do
  if [ "$phase" = Pending ] && [ "$(date +%s)" -ge "$deadline" ]; then
    # Left in place, it would start when a backup appears, whatever the database holds by then.
    kubectl delete "$SESSION" --wait=false
    echo "The restore did not start. Has a backup been taken yet?" >&2
    exit 1
  elif [ "$phase" != Pending ] && [ "$phase" != Running ]; then
    echo "The restore ended as ${phase:-deleted}. See: kubectl describe $SESSION" >&2
    exit 1
  fi
  sleep 2
done
[ "$phase" = Succeeded ]
