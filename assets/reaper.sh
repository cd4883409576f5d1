# Helpers that outlive the gateway, so that no server's process is left behind. Run by src/lib/processes/reaper.ts.
#
#   watch                  Reads lists of process groups, one list a line. At the end of input, ends the last list.
#   descendants GROUP...   Prints these groups, and those of all their descendants.
#   run-at-end COMMAND...  Runs the command at the end of input.
#
# The input is a pipe from the gateway, so it ends when the gateway does, even by SIGKILL.

# Without `ps`, this prints only $groups.
with_descendants() {
  ps -A -o pid= -o ppid= -o pgid= | awk -v known="$groups" '
    { parent[$1] = $2; group[$1] = $3 }
    END {
      for (n = split(known, list, " "); n > 0; n--) ours[list[n]] = 1
      do {
        grew = 0
        for (pid in group) if ((parent[pid] in group) && (group[parent[pid]] in ours) && !(group[pid] in ours)) {
          ours[group[pid]] = 1; grew = 1
        }
      } while (grew)
      for (id in ours) print id
    }'
}

# Signals each of $groups. An empty group is dropped at once, since its id may then be given to another.
signal() {
  left=
  for id in $groups; do kill -s "$1" -- "-$id" && left="$left $id"; done
  groups=$left
}

mode=$1
shift
case $mode in
watch)
  trap '' HUP INT TERM
  groups=
  while read -r line; do groups=$line; done
  # Freeze the groups first, since a server that exits hides its children from `ps`.
  signal STOP
  [ -n "$groups" ] || exit 0
  found=$(with_descendants)
  groups=${found:-$groups}
  signal TERM
  for _ in 1 2 3 4 5; do
    signal CONT
    [ -n "$groups" ] || exit 0
    sleep 0.1
  done
  signal KILL
  ;;
descendants)
  groups=$*
  with_descendants
  ;;
run-at-end)
  trap '' HUP INT TERM
  read -r line
  exec "$@"
  ;;
esac
