#!/usr/bin/env bats
# The names that only the recorder can know: those of generated code and of the kernel.
load common

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	needs_permit user
}

# bench OLD NEW: records them, and deletes their maps, so that only the log has the names.
bench() {
	# shellcheck disable=SC2016 # the script expands them
	echo 'echo $$ >>pids && exec "$@"' >noting
	gpubench -F 999 -r 2 -w 0 -o ab.gpr "sh noting $1" "sh noting $2"
	xargs -I @ rm -f /tmp/perf-@.map <pids
	gpusymdiff ab.gpr >out.csv
}

# got_slower FUNCTION: by half or more. How much ten times the work costs is up to the compiler's tiers.
got_slower() {
	local change
	change=$(cells change_pct "function=$1" <out.csv)
	((${change%.*} >= 50))
}

@test "a function that got slower in Node is named, though the script has moved" {
	command -v node >/dev/null || skip "no Node"
	mkdir old new
	cp "$FIXTURES/symdiff/hot.js" old
	{ echo && cat old/hot.js; } >new/hot.js
	bench 'node --perf-basic-prof old/hot.js 20' 'node --perf-basic-prof new/hot.js 200'
	same "$(sed -n 2p out.csv | cut -d , -f 1-3)" 'grows,hot.js,[anon]'
	got_slower grows
}

@test "a method that got slower in Java is named, though the names come only at its exit" {
	command -v javac >/dev/null || skip "no Java"
	java -XX:+UnlockDiagnosticVMOptions -XX:+PrintFlagsFinal -version 2>&1 | grep -q DumpPerfMapAtExit || skip "no Java"
	javac -d . "$FIXTURES/symdiff/Hot.java"
	local java='java -XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit Hot'
	bench "$java 20" "$java 200"
	same "$(cells function <out.csv | head -n 1)" 'int Hot.grows(int)'
	got_slower 'int Hot.grows(int)'
	# They waited, and kept their times.
	gpudump --samples ab.gpr | cells time_s run=1 'function=int Hot.grows(int)' >stamps
	same "$(sort -u stamps | wc -l)" "$(wc -l <stamps)"
}

@test "the kernel's frames have the names of kallsyms" {
	needs_permit machine
	[[ $(awk '$2 == "T" { print $1; exit }' /proc/kallsyms) == *[1-9a-f]* ]] || skip "kallsyms hides its addresses"
	gpurec -F 1999 -g -o a.gpr -- dd if=/dev/urandom of=/dev/null bs=1M count=40
	between "$(gpusymdiff --attribute inclusive a.gpr | cells base_share_pct function=vfs_read 'module=[kernel]')" 70 100
}
