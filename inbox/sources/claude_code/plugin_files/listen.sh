# Prints a line each time that Sessionsite has an order for this terminal. It ends when Claude Code closes its input.
umask 077
[ -d "$1" ] || mkdir "$1" || exit
# An earlier process with the same id may have left these.
rm -rf "$1/orders" "$1/bell"
mkdir "$1/orders" && mkfifo "$1/bell" || exit
exec 3<>"$1/bell"
cat <&3 &
true >"$1/listening"
read -r _
kill $!
