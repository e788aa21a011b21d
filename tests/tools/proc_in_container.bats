#!/usr/bin/env bats
# The command's processes, where /proc is partly made up.
load common

@test "a child is found though lxcfs gives the host's newest pid in /proc/loadavg" {
	echo '0.50 0.40 0.30 2/900 3900000' >loadavg
	unshare -rm mount --bind loadavg /proc/loadavg || skip "a file cannot be mounted over /proc/loadavg"
	unshare -rm sh -c 'mount --bind loadavg /proc/loadavg &&
		gpurec -I 20ms -e proc.threads -o log -- sh -c "sleep 0.2; sleep 0.4 & sleep 0.4 & wait"'
	same "$(gpusummary -e proc.threads log 2>/dev/null | cells max)" 3
}
