# Hands one call of a hook to Sessionsite, and prints its reply. With no reply it prints nothing, and Claude Code goes
# on under its own rules. Both sides use files that only this user can reach, so there is no port to trust.
exec 2>/dev/null
umask 077
exchange=${0%/skills/*}/sessionsite

# An unattended run is left alone. Claude Code reports an error if its input is not read.
if [ "$CLAUDE_CODE_SESSION_ATTENDED" != 1 ] || ! name=$(mktemp "$exchange/requests/$CLAUDE_PID-XXXXXXXXXXXX"); then
  exec cat >/dev/null
fi
cat >"$name"

# How many seconds we wait for a sign of life. It is long only where the terminal shows its own dialog meanwhile.
seconds=600
stand_in='Sessionsite holds its request [^"]*","header":"Plugin"'
if [ "$1" != PermissionRequest ] || grep -q -e '"agent_id":' -e "$stand_in" "$name"; then
  seconds=0
  for site in "$exchange"/sites/*; do
    kill -0 "${site##*/}" && seconds=4
  done
fi

if [ "$seconds" -gt 0 ] && mkfifo "$name.bell" && command exec 3<>"$name.bell"; then
  (while sleep 1 && echo tick; do :; done) >"$name.bell" 3<&- &
  true >"$name.ready"
  while read -r word number <&3; do
    case $word in
      reply) mv "$name.reply" "$name.taken" && cat "$name.taken" && exit 0 ;;
      wait) seconds=$number was_seen=yes ;;
      tick) seconds=$((seconds - 1)) ;;
    esac
    [ "$seconds" -gt 0 ] && [ -p "$name.bell" ] && kill -0 "$CLAUDE_PID" || break
  done
fi

# Our stand-in dialog would otherwise stay in front of the real one.
if grep -q "$stand_in" "$name"; then
  echo '{"hookSpecificOutput": {"hookEventName": "PermissionRequest", "decision": {"behavior": "deny"}}}'
fi
[ "$was_seen" ] || rm -f "$name.ready" "$name" "$name.bell"
exit 0
