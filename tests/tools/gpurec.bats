#!/usr/bin/env bats
# shellcheck disable=SC2016
load common
load recording

@test "a command's status is passed on, and its output kept apart from the log" {
	run -7 --separate-stderr sh -c 'echo in | gpurec --tag a=b=c -- sh -c "cat; exit 7" >a.gpr'
	same "${stderr-}" in
	same "$(facts a.gpr 'tags["a"], info["exit_status"], info["command"], sorted(results)')" \
		"b=c 7 sh -c 'cat; exit 7' ['cpu', 'max_rss', 'wall']"
	same "$(gpurec -o b.gpr echo out)" out
	gpurec -o /dev/stdout echo out 2>/dev/null | gpudump >/dev/null
	run -137 gpurec -o b.gpr sh -c 'kill -9 $$'
}

@test "a failed start says why, and leaves an existing file as it was" {
	echo precious >a.gpr
	echo text >words
	while IFS='|' read -r expected message arguments; do
		read -ra arguments <<<"$arguments"
		run "-$expected" gpurec -o a.gpr "${arguments[@]}"
		contains "$output" "$message"
		same "$(cat a.gpr)" precious
	done <<-'END'
		127|cannot run ./nonesuch: No such file|-- ./nonesuch
		126|cannot run ./words: Permission denied|-- ./words
		125|there are: |-e cpu.utl -- true
		125|-x is not an option|-x -- true
		1|give a command or -p|-e proc.cpu
		1|text with a number|-e file:words
		1|No such file|-e file:nonesuch
		1|not a plain file|-e file:.
		1|--root: cannot open nonesuch|--root nonesuch
		1|there is no process|-p 2147483647
		2|is also an input|-e file:a.gpr
		2|has an empty name|-e cpu.util,
		2|below the limit|-I 1us
		2|-d: |-d 5
		2|needs a command|--scan
		2|needs -F|-g
		2|exclude each other|-a -p 1
	END
}

@test "-e chooses and orders the columns, and --list names them" {
	same "$(gpurec -e 'mem.u*,proc.cpu' -e cpu.util,mem.used true | gpuresample | head -n 1)" \
		'time_s,run,phase,mem.used [MiB],proc.cpu [%],cpu.util [%]'
	run -0 gpurec --list
	[[ $output =~ cpu.util\ +%\ +default && $output =~ proc.rss\ +MiB && $output == *file:PATH* ]]
	mkdir -p empty/proc
	contains "$(gpurec --root empty --list)" 'cpu.*: cannot read empty/proc/stat'
}

@test "cpu.* and mem.* are what the files under --root say" {
	mkdir -p root/proc
	printf 'MemTotal: 4096 kB\nMemFree: 1 kB\nMemAvailable:  1024 kB\nSwapTotal: 512 kB\nSwapFree: 0 kB\n' >root/proc/meminfo
	echo 'cpu  100 100 100 100 100 100 100 100 100 0' >root/proc/stat
	# Of 1,000 ticks, 300 + 100 are user, of which 250 are a guest's, and 50 + 30 + 20 are system.
	gpurec --root root -I 1h -e 'cpu.*,mem.*' -o a.gpr sh -c 'echo cpu  400 200 150 500 160 130 120 140 350 0 >root/proc/stat'
	same "$(gpusummary a.gpr | cells mean | head -n 8 | xargs)" '50 40 10 6 4 3 1 0.5'
}

@test "file:PATH reads the first number, follows a replaced file, and is missing without one" {
	printf 'gpu0 temp: -41.5 C\n' >a
	printf '0x1F\n' >b
	: >c
	gpurec -I 10ms -e file:a,file:b,file:c -o a.gpr sh -c 'sleep 0.2; echo 18446744073709551615 >new; mv new a; rm b'
	same "$(gpudump -e file:a a.gpr | cells value | uniq | xargs)" '-41.5 18446744073709551615'
	same "$(gpudump -e file:b a.gpr | cells value | uniq | tr '\n' '|')" '31||'
	same "$(gpudump -e file:c a.gpr | cells value | uniq | tr '\n' '|')" '|'
	echo 41,5 >a
	contains "$(gpurec -e file:a -o a.gpr true 2>&1)" 'only up to its comma'
	printf '4\0001\000' >a
	run -125 gpurec -e file:a -o a.gpr true
}

@test "proc.cpu counts brief children and orphans once, and never falls" {
	gpurec -I 10ms -e 'proc.*' -o a.gpr sh -c '
		(burner callers=100 &) | cat
		for i in 1 2 3 4 5 6 7 8 9 10; do burner callers=4; done
		burner child=60'
	local total
	total=$(figure a.gpr total proc.cpu)
	between "$total" 0.19 10
	near "$total" "$(figure a.gpr mean cpu)" 0.05
	gpudump -e proc.cpu a.gpr | cells value | sort -c -g
	between "$(figure a.gpr max proc.threads)" 3 6
}

@test "proc.rss and max_rss are the command's own" {
	gpurec -I 20ms -e proc.rss -o a.gpr "${PYTHON:-python3}" -IS -c 'import time; a = b"x" * (64 << 20); time.sleep(0.3)'
	between "$(figure a.gpr max proc.rss)" 64 90
	between "$(figure a.gpr mean max_rss)" 64 90
}

@test "-p follows a process and its earlier children until it ends" {
	mkfifo go
	sh -c 'sh -c "touch ready; read _ <go; exec burner callers=100"; sleep 0.3' 3>&- &
	local target=$!
	wait_until test -e ready
	gpurec -p "$target" -I 20ms -e 'proc.*' -o a.gpr 3>&- &
	wait_until has_readings a.gpr 1
	echo >go
	wait $!
	between "$(figure a.gpr total proc.cpu)" 0.09 0.5
	same "$(facts a.gpr 'info["pid"], results')" "$target {}"
}

@test "-d ends the command and its descendants, and ticks keep to their deadlines" {
	gpurec -d 500ms -I 50ms -e mem.used -o a.gpr sh -c 'setsid sleep 30 & echo $! >pid; wait'
	is_gone "$(cat pid)"
	same "$(facts a.gpr 'duration_s >= 0.5, results')" 'True {}'
	# A tick may be late or missed, but none is early: no two share a period, the last reading aside.
	same "$(gpudump a.gpr | cells time_s | sed '$d' | awk '{ print int($1 / 0.05) }' | uniq -c | awk '{ print $1 }' | sort -u)" 1
	between "$(gpudump a.gpr | cells time_s | wc -l)" 4 12
}

@test "missed ticks are in the log" {
	gpurec -I 10ms -e mem.used -o a.gpr 3>&- &
	wait_until has_readings a.gpr 1
	kill -STOP $!
	sleep 0.2
	kill -CONT $!
	sleep 0.1
	kill -TERM $!
	wait $!
	contains "$(gpudump --info a.gpr)" missed
}

@test "SIGINT and SIGTERM reach the command, which is recorded to its end" {
	for signal in INT TERM; do
		rm -f ready
		gpurec -e proc.cpu -o a.gpr sh -c "trap 'gpumark leaving; exit 9' $signal; touch ready; while :; do sleep 0.02; done" 3>&- &
		wait_until test -e ready
		kill -"$signal" $!
		wait $! || same $? 9
		same "$(gpudump --labels a.gpr | cells name)" leaving
	done
}

@test "after Ctrl-C a pipeline prints its last rows, and the command had one signal" {
	cat >counter.py <<-'END'
		import signal, time
		signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
		open("ready", "w")
		signal.sigwait([signal.SIGINT])
		print("second signal:", bool(signal.sigtimedwait([signal.SIGINT], 0.3)))
	END
	run on_terminal --interrupt-at ready bash -c "gpurec -I 10ms -e mem.used ${PYTHON:-python3} -IS counter.py | tee -i a.gpr | gpuresample -s 10ms >a.csv"
	contains "$output" 'second signal: False'
	same "$(cat a.csv)" "$(gpuresample -s 10ms a.gpr)"
	between "$(tail -n 1 a.csv | cut -d, -f1)" 0.29 30
}

@test "rows come while the command runs" {
	gpurec -I 10ms -e 'cpu.*' -d 20s sh -c 'until [ "$(wc -l <a.csv)" -gt 3 ]; do sleep 0.02; done; touch seen' 2>/dev/null |
		gpuresample -s 50ms >a.csv
	[[ -e seen ]]
}

@test "kill -9 loses at most a second, and spares the command" {
	gpurec -I 10ms -e mem.used -o a.gpr sh -c 'until [ -e go ]; do sleep 0.05; done; gpumark late; touch done' 3>&- &
	wait_until has_readings a.gpr 50
	local killed
	killed=$(date +%s.%N)
	kill -9 $!
	run -3 --separate-stderr gpudump --clock wall a.gpr
	between "$(awk -F, -v killed="$killed" 'END { print killed - $2 }' <<<"$output")" -1 1.5
	touch go
	wait_until test -e 'done'
}

@test "a full disk is a failure that keeps what was written, and spares the command" {
	run -125 --separate-stderr bash -c '(ulimit -f 2; exec gpurec -I 1ms -e "mem.*" -o a.gpr sh -c "until [ -e go ]; do sleep 0.05; done; touch done") 2>&1 |
		{ read -r line; echo "$line"; touch go; cat; }; exit "${PIPESTATUS[0]}"'
	contains "${lines[0]}" 'cannot write a.gpr: File too large; the command goes on'
	[[ -e 'done' ]]
	run -3 --separate-stderr gpudump a.gpr
	contains "${lines[1]}" ,mem.used,MiB,
	run -1 gpurec -d 20s -o /dev/full
	contains "$output" 'No space left on device'
}

@test "a closed pipe ends the recording quietly" {
	run -0 bash -c 'gpurec -I 1ms -d 20s | head -c 1 >/dev/null'
	same "$output" ''
	run -5 bash -c 'gpurec -I 1ms sh -c "sleep 0.2; exit 5" | head -c 1 >/dev/null; exit "${PIPESTATUS[0]}"'
	same "$output" ''
}

@test "a stalled reader delays nothing, and past the buffer leaves a gap that counters span" {
	cat >stall.py <<-'END'
		import fcntl, os, shutil, sys, time
		fcntl.fcntl(0, 1031, 4096)  # F_SETPIPE_SZ
		open("shrunk", "w")
		while not os.path.exists("done"):
		    time.sleep(0.02)
		shutil.copyfileobj(sys.stdin.buffer, sys.stdout.buffer)
	END
	# This fills the pipe at once, however few ticks a busy machine allows.
	local filler
	filler=$(head -c 8000 /dev/urandom | base64 -w0)
	stalled() {
		rm -f shrunk 'done'
		{
			wait_until test -e shrunk
			gpurec "$@" --tag "filler=$filler" -I 1ms -e 'mem.*,proc.cpu' sh -c 'sleep 0.6; burner callers=50; gpumark last; touch done' 2>errors
		} | "${PYTHON:-python3}" -IS stall.py >a.gpr
	}
	stalled
	same "$(cat errors)" ''
	# A busy machine makes it miss single ticks, but a blocked recorder would leave a hole.
	between "$(gpudump -e mem.used a.gpr | awk -F, '$2 > 0.1 && $2 < 0.6' | wc -l)" 150 501
	between "$(gpudump -e mem.used a.gpr | awk -F, 'NR > 2 && $2 - last > hole { hole = $2 - last } { last = $2 } END { print hole }')" 0.001 0.25
	stalled --buffer 1
	contains "$(cat errors)" 'reader stalled'
	contains "$(gpudump --info a.gpr)" 'left out'
	same "$(gpudump --labels a.gpr | cells name | tail -n 1)" last
	near "$(figure a.gpr total proc.cpu)" "$(figure a.gpr mean cpu)" 0.1
}

@test "--scan puts lines that come late on the rows of their stamps" {
	cat >late.sh <<-'END'
		now() { date +%s%6N; }
		t=$(now)
		printf 'plain\nmore #MP:M:W:%s:1500\r\n#MP:ERROR:hot#MP:M:AW:%s:7\n' "$t" "$t"
		echo "#MP:M:AW:$t:3" >&2
		sleep 0.6
		echo "#MP:M:W:$((t + 200000)):2500"
		echo "#MP:L:$((t + 100000)):a:b"
		echo "#MP:M:W:1000:9"
		echo "#MP:M:W:x"
		printf '#MP:L:%s:end' $((t + 400000))
		echo "$t" >stamp
	END
	gpurec --scan -I 20ms -e mem.used sh late.sh 2>errors | tee a.gpr | gpuresample -s 10ms --clock wall >a.csv
	local start
	start=$(($(cat stamp) + 100000))
	start=${start::-6}.${start: -6}
	between "$(cells time_s phase=a:b <a.csv | awk -v start="$start" 'NR == 1 { print $1 - start }')" -0.00001 0.01001
	same "$(cells time_s phase=a:b <a.csv | wc -l)" 30
	same "$(gpudump --labels a.gpr | cells name | xargs)" 'a:b end'
	same "$(figure a.gpr min power) $(figure a.gpr max power) $(figure a.gpr total active_warps)" '1.5 2.5 10'
	same "$(facts a.gpr '[s["period_s"] for s in streams if s["name"] == "power"]')" '[0.2]'
	for part in plain 'error: hot' 'so left out: 1' 'outside the run'; do
		contains "$(cat errors)" "$part"
	done
}

@test "--scan passes any output on unchanged, and takes no line that a kill cut short" {
	head -c 300000 /dev/urandom >noise
	head -c 200000 /dev/zero | tr '\0' x >>noise
	printf '%s\n' 'cat noise; t=$(date +%s%6N); printf "#MP:M:C:$t:1410\n#MP:M:C:$t:14"; kill -9 $$' >mp.sh
	run -137 sh -c 'gpurec --scan -e mem.used -o a.gpr sh mp.sh >copy'
	cmp -n 500000 noise copy
	same "$(gpudump -e clock a.gpr | cells value)" 1410
}

@test "a launcher's rank tags the run and names the file" {
	for variable in OMPI_COMM_WORLD_RANK PMI_RANK RANK SLURM_PROCID; do
		env SLURM_PROCID=0 "$variable=3" gpurec -o '%h.%r.%%.gpr' true
		same "$(facts "$(uname -n).3.%.gpr" 'tags["host"], tags["rank"]')" "$(uname -n) 3"
		rm ./*.gpr
	done
	env PMIX_RANK=0 SLURM_PROCID=0 RANK=5 LOCAL_RANK=1 gpurec -o torchrun%r.gpr true
	env OMPI_COMM_WORLD_RANK=6 RANK=0 gpurec -o container%r.gpr true
	same "$(echo ./*.gpr)" './container6.gpr ./torchrun5.gpr'
	run -125 env -i "$(command -v gpurec)" -o %r.gpr true
	contains "$output" 'there is none'
}

@test "on a terminal the log is saved under a new name, and summarized" {
	run -0 on_terminal sh -c 'gpurec echo hello; gpurec true; gpurec nonesuch; true'
	contains "$output" hello
	contains "$output" 'the log is gpurec-2'
	contains "$output" max_rss
	same "$(gpusummary gpurec-*.gpr | cells run | uniq | xargs)" '1 2'
	same "$(find . -name '*.gpr' | wc -l)" 2
}

@test "cpu.util's raw readings are seconds, as their unit says" {
	mkdir -p root/proc
	echo 'cpu  250 0 0 750 0 0 0 0 0 0' >root/proc/stat
	same "$(gpurec --root root -e cpu.util -d 20ms | gpudump | cut -d , -f 4,5 | uniq)" $'unit,value\ns,2.5'
}
