#!/usr/bin/env bats
# shellcheck disable=SC2016
load common
load recording

bench() {
	gpubench -o a.gpr "$@"
}

@test "in each group of k rounds each variant takes each position once, and a seed repeats the order" {
	order() {
		bench -w0 -r 12 --seed "$1" -n a -n b -n c true true true
		facts a.gpr 'tags["round"], tags["position"], tags["variant"]'
	}
	order 7 >first
	same "$(awk '{ print int(($1 - 1) / 3), $2, $3 }' first | sort -u | wc -l)" 36
	same "$(awk '{ print $1, $3 }' first | sort -u | wc -l)" 36
	same "$(order 7)" "$(cat first)"
	[[ $(order 8) != "$(cat first)" ]]
}

@test "the defaults are 20 rounds after 3 warm-ups, with results and nothing polled" {
	bench 'echo >>count' 'echo >>count'
	same "$(wc -l <count)" 46
	same "$(facts a.gpr 'info["variant_index"], tags["variant"], sorted(results), streams' | sort | uniq -c | sed 's/^ *//')" \
		"$(rows "20 0 echo >>count ['cpu', 'max_rss', 'wall'] []" "20 1 echo >>count #2 ['cpu', 'max_rss', 'wall'] []")"
	same "$(facts a.gpr 'info["benchmark"]' | sort -u | wc -l)" 1
}

@test "lists form workloads; with one command the first gives the variants" {
	bench -w0 -r1 -L size 1k,1m -L mode 'on,a\,b' 'true {size}' 'true {mode}'
	same "$(facts a.gpr 'info["workload_index"], tags["workload"]' | uniq)" \
		"$(rows '0 size=1k,mode=on' '1 size=1k,mode=a,b' '2 size=1m,mode=on' '3 size=1m,mode=a,b')"
	bench -w0 -r1 'true {o} {n}' -L o -O2,-O3 -L n 5
	same "$(facts a.gpr 'tags["variant"], tags["workload"], info["command"]' | sort)" \
		"$(rows 'o=-O2 n=5 true -O2 5' 'o=-O3 n=5 true -O3 5')"
	bench -w0 -r1 -n 'level {o}' -L o 2,3 'true {o}'
	same "$(facts a.gpr 'tags["variant"]' | sort | xargs)" 'level 2 level 3'
}

@test "a value stays one word, with or without a shell, unless it is raw" {
	local value=$'a  \'b\' "c" $(touch made); *'
	for tail in '' ' | cat'; do
		run -0 bench -w0 -r1 --show-output -L v "$value" "printf '<%s>' {v} 'x{v}' \"y{v}\"$tail"
		same "$output" "<$value><x$value><y$value>"
	done
	[[ ! -e made ]]
	same "$(bench -w0 -r1 --show-output -L v 'a b' 'printf "<%s>" {v:raw}')" '<a><b>'
}

@test "if one command needs a shell, all get one" {
	bench -w0 -r1 true 'true "a;b"'
	same "$(facts a.gpr 'info.get("shell")' | xargs)" 'None None'
	bench -w0 -r1 true 'true; true'
	same "$(facts a.gpr 'info.get("shell")' | xargs)" '/bin/sh /bin/sh'
	same "$(bench -w0 -r1 -N --show-output 'echo $a;')" '$a;'
}

@test "wall, cpu and max_rss are the command's own" {
	bench -w0 -r1 -e default -n idle 'sleep 0.1' -n busy 'burner child=50'
	between "$(gpusummary a.gpr | cells mean variant=idle stream=wall)" 0.1 10
	between "$(gpusummary a.gpr | cells mean variant=idle stream=cpu)" 0 0.04
	between "$(gpusummary a.gpr | cells mean variant=busy stream=cpu)" 0.05 0.5
	near "$(gpusummary a.gpr | cells total variant=busy stream=proc.cpu 'phase=(all)')" "$(gpusummary a.gpr | cells mean variant=busy stream=cpu)" 0.1
	[[ -z ${SANITIZE-} ]] || skip "a sanitizer's own memory counts too"
	# The report makes gpubench itself large after the first run.
	printf '{"a":[%s"x"]}\n' "$(printf '"%s",' {1..90000})" >report
	bench -w1 -r1 --report 'cat report'
	between "$(figure a.gpr mean max_rss)" 0.1 4
}

@test "labels, samples and #MP: lines of a run stay in that run" {
	bench -w1 -r2 --scan -n a 'gpumark one; echo "#MP:M:W:$(date +%s%6N):5000"' -n b 'gpumark two'
	same "$(gpusummary a.gpr | cells variant stream=power 'phase=(all)' | xargs)" 'a a'
	same "$(gpudump --labels a.gpr | cells name | sort | xargs)" 'one one two two'
}

@test "hooks run in their order, once for each different expansion" {
	bench -w1 -r1 --seed 1 -L n 1,2 -n a -n b -s 'echo setup{n} >>trace' -c 'echo cleanup{n} >>trace' \
		-p 'echo p >>trace' -C 'echo c >>trace' --check 'echo {variant}:{program}:{n} | tee -a trace' 'true {n}' ': {n}'
	same "$(xargs <trace)" 'setup1 a:true:1 b:::1 p c p c p c p c cleanup1 setup2 a:true:2 b:::2 p c p c p c p c cleanup2'
	same "$(facts a.gpr 'info["check"].strip()' | sort | xargs)" 'a:true:1 a:true:2 b:::1 b:::2'
	bench -w0 -r2 -p 'echo old >config' -p 'echo new >config' 'grep old config' 'grep new config'
}

@test "a failure stops the benchmark, names variant and workload, and keeps the finished runs" {
	run -1 bench -w0 -r2 -L n 1,2 -c 'touch cleaned{n}' -n old true -n new 'test {n} = 1 || { echo broken >&2; exit 4; }'
	contains "$output" "variant 'new' on workload n=2"
	contains "$output" $'exited with status 4\ngpubench: it printed:\nbroken'
	[[ -e cleaned2 ]]
	same "$(facts a.gpr 'tags["workload"]' | grep -c n=1)" 4
	gpudump a.gpr
	run -0 bench -w0 -r2 -i false
	contains "$output" '2 of 2 runs had a non-zero exit status'
	same "$(facts a.gpr 'info["exit_status"]' | xargs)" '1 1'
}

@test "bad input and disagreement are named, and leave an existing file as it was" {
	echo precious >a.gpr
	while IFS='|' read -r expected message arguments; do
		eval "run -$expected bench -r1 $arguments" </dev/null
		contains "$output" "$message"
		same "$(cat a.gpr)" precious
	done <<-'END'
		2|no command|
		2|needs its values|true -L n
		2|given twice|-L n 1 -L n 2 true
		2|workload n=1 twice|-L n 1,1 'true {n}' true
		2|a name of its own|-n a -n a true true
		2|2 times for 3 variants|-p a -p b true true true
		2|not closed|"echo 'a"
		2|is empty|''
		2|sets round itself|--tag round=1 true
		2|needs --check|--same-check true
		2|is not a list|--cpu a true
		2|also an input|--input a.gpr true
		1|not all of 1023|--cpu 1023 true
		1|cannot run ./nonesuch: No such file|-i ./nonesuch
		1|--input: cannot read|--input nonesuch true
		1|--hash: cannot read|--hash nonesuch true
		1|--setup false exited with status 1|-s false true
		1|--check test 2 = 1 exited|-L n 1,2 --check 'test {n} = 1' 'true {n}' true
		1|signal 9|'kill -9 $$'
		1|--timeout of 50 ms|--timeout 50ms 'sleep 20'
		1|--fail-on-stderr|--fail-on-stderr 'echo note >&2'
		1|--same-output: line 2 differs|--same-output 'printf "a\nb\n"' 'printf "a\nc\n"'
		1|its own first run|--same-output 'echo $$'
		1|--same-check: line 1 differs|--same-check --check 'echo {program}' true :
		1|checksum is 18446744073709551614|--report -L c 18446744073709551615,18446744073709551614 "echo '{\"checksum\":{c}}'"
		1|checksum is missing|--report "echo '{\"checksum\":1}'" 'echo {}'
		1|is not a JSON object|--report 'echo {}' true
		1|reports no seconds|--report "echo '{\"seconds\":1}'" 'echo {}'
		1|not valid JSON|--report "echo '{\"a\":'"
		1|optimized away|--target-time 1h 'true {iterations}'
	END
}

@test "likely slips get a warning" {
	run -0 bench -w0 -r1 -L size 1,2 -s 'true {variant}' 'true {sise}'
	contains "$output" 'no -L gives {sise}'
	contains "$output" 'no command has {size}'
	contains "$output" 'only --setup tells the variants apart'
}

@test "a reported time drives the calibration, from the first variant, and is the primary metric" {
	cat >app <<-'END'
		#!/bin/sh
		echo "same text"
		echo "{\"seconds\": $(($1 * $2 * $3))e-6, \"gpu\": {\"ms\": [1.5, 2]}, \"checksum\": \"$3\", \"cpu\": 9}"
	END
	chmod +x app
	bench -w0 -r1 --report --same-output -L size 10,40 './app 1 {size} {iterations}' './app 2 {size} {iterations}'
	same "$(facts a.gpr 'tags["workload"], info["iterations"], info["primary_metric"]' | uniq | xargs)" \
		'size=10 20000 seconds size=40 5000 seconds'
	same "$(gpusummary a.gpr | cells mean stream=seconds | sort | xargs)" '0.2 0.2 0.4 0.4'
	same "$(gpusummary a.gpr | cells stream run=1 | sort | xargs)" 'cpu gpu.ms.0 gpu.ms.1 max_rss report.cpu seconds wall'
	bench -w0 -r1 --report -L says '{},nothing' 'echo {says}' 'echo {says}'
}

@test "input, output and CPUs are as asked" {
	local cpu
	cpu=$(awk -F'[-,\t]' '/Cpus_allowed_list/ { print $NF }' /proc/self/status)
	echo text >input
	bench -w1 -r1 --input input --save-output --cpu "$cpu" 'cat; awk "/Cpus_allowed_list/ { print \$2 }" /proc/self/status >&2'
	same "$(facts a.gpr 'info["stdout"].strip(), info["stderr"].strip()')" "text $cpu"
	gpubench -w0 -r1 --show-output 'echo shown' 2>errors | gpudump >/dev/null
	same "$(cat errors)" shown
}

@test "provenance has the hashes, and nothing of the environment" {
	printf abc >data
	SECRET=hunter2 bench -w0 -r1 --seed 5 --hash data --tag k=v /bin/true
	# The first is the example of FIPS 180-2.
	same "$(facts a.gpr 'info["sha256.data"], info["program.sha256"], info["seed"], tags["k"]')" \
		"ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad $(sha256sum </bin/true | cut -c-64) 5 v"
	same "$(facts a.gpr '{"arguments", "kernel", "governor", "load_before", "load_after", "start", "end"} - set(info)')" 'set()'
	[[ $(gpudump --info a.gpr) != *hunter2* ]]
}

@test "nothing that it starts outlives it, and a setup's server lasts until then" {
	run -0 bench -w0 -r2 -s 'sleep 30 & echo $! >server' 'kill -0 $(cat server) || exit; setsid sleep 30 & echo $! >left' 3>&-
	contains "$output" 'left processes running'
	is_gone "$(cat server)"
	is_gone "$(cat left)"
}

@test "after a signal, SIGKILL too, the finished runs are whole and the command is gone" {
	for signal in TERM KILL; do
		rm -f count pid
		gpubench -o a.gpr -w0 'echo >>count; [ $(wc -l <count) -lt 4 ] || { setsid sleep 30 & echo $! >pid; wait; }' 3>&- &
		wait_until test -s pid
		kill -"$signal" $!
		wait $! || same "$(kill -l $?)" "$signal"
		wait_until is_gone "$(cat pid)"
		gpudump a.gpr
		same "$(facts a.gpr 'tags["round"]' | xargs)" '1 2 3'
	done
}

@test "a failed write is a failure, and a closed pipe is quiet" {
	run -1 gpubench -o /dev/full true
	contains "$output" 'No space left'
	run -0 bash -c 'gpubench -r 100000 true | head -c 1 >/dev/null'
	same "$output" ''
}

@test "on a terminal it shows progress, saves the log and shows the comparison" {
	run -0 on_terminal gpubench -w0 -r3 -n quick true -n slow 'sleep 0.06'
	contains "$output" ' left: measuring'
	contains "$output" 'quick -> slow'
	same "$(facts gpubench-2*.gpr run | wc -l)" 6
}
