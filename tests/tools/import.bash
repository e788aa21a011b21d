# What the tests of gpuimport share.

# imported TEXT [OPTION]...: its readings as "run,time,stream,unit,value", sorted, on one line.
# TEXT has printf's escapes. The log is left in log.gpr, and the messages in messages.
imported() {
	printf '%b' "$1" >input
	readings input "${@:2}"
}

# readings FILE [OPTION]...
readings() {
	gpuimport "$@" >log.gpr 2>messages || { cat messages && return 1; }
	gpudump log.gpr | tail -n +2 | LC_ALL=C sort -s -t, -k1,1n -k3,3 | paste -sd ' '
}

# said PART
said() {
	contains "$(cat messages)" "$1"
}

quiet() {
	same "$(cat messages)" ''
}

# refused PART TEXT [OPTION]...
refused() {
	printf '%b' "$2" >input
	run -1 --separate-stderr gpuimport -o refused.gpr input "${@:3}"
	# shellcheck disable=SC2154 # run sets it
	contains "$stderr" "$1"
}

# figure COLUMN STREAM: of the whole run in log.gpr.
figure() {
	gpusummary log.gpr | cells "$1" "stream=$2" 'phase=(all)'
}
