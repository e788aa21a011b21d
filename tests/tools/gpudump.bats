#!/usr/bin/env bats
load common

sample_log() {
	log_of "run 1700000000 50; tag variant old; info command app; result wall 2.5 s" \
		"stream power level unit=W scale=0.001 alias=power.draw" \
		"stream mem level unit=MiB scale=9.5367431640625e-7" \
		"stream cycles counter form=2; stream pstate state" \
		"0 power 56120; 0.5 mem 1048577; 1 power asleep; 1.5 cycles 18446744073709551615,10,5" \
		"2 pstate P0; 0.25 phase =1+1; 0.75 begin a,b 42; 1 note hot; 2 note hot; end 2.5"
}

@test "readings print exactly, in time order" {
	sample_log >a.gpr
	run -0 gpudump a.gpr
	same "$output" "$(rows run,time_s,stream,unit,value 1,0,power,W,56.12 \
		1,0.5,mem,MiB,1.00000095367431640625 1,1,power,W, 1,1.5,cycles,,18446744073709551615 1,2,pstate,,P0)"
}

@test "JSON Lines give the reason for a missing value, and an event's times" {
	run -0 gpudump --format jsonl -e power.draw,cycles <(sample_log)
	same "${lines[1]}" '{"run":1,"time_s":1,"stream":"power","unit":"W","value":null,"missing":"asleep"}'
	contains "${lines[2]}" '"enabled_ns":10,"running_ns":5}'
}

@test "labels are quoted, and guarded unless --verbatim" {
	sample_log >a.gpr
	run -0 gpudump --labels a.gpr a.gpr
	same "$output" "$(rows run,time_s,kind,name,track "1,0.25,phase,'=1+1," '1,0.75,begin,"a,b",42' \
		"2,0.25,phase,'=1+1," '2,0.75,begin,"a,b",42')"
	run -0 gpudump --labels --verbatim a.gpr
	same "${lines[1]}" "1,0.25,phase,=1+1,"
}

@test "--clock shows absolute times, and follows a step of the wall clock" {
	log_of "run 1000 50; stream a level; 1 a 1; 2 clocks 2002 52; 3 a 2; end" >a.gpr
	same "$(gpudump --clock wall a.gpr | cells time_s)" "$(rows 1001 2003)"
	same "$(gpudump --clock monotonic a.gpr | cells time_s)" "$(rows 51 53)"
	run -1 gpudump --clock wall <(log_of run end)
	contains "$output" "run 1 has no wall clock"
}

@test "--info describes a run, as text and as JSON" {
	sample_log >a.gpr
	run -0 gpudump --info a.gpr
	contains "${lines[0]}" "run 1: 2.5 s from 2023-11-14 22:13:20 +0000, 2 labels"
	for part in "tag variant=old" "result wall: 2.5 s" "note: hot (x2)" multiplexed; do
		contains "$output" "$part"
	done
	run -0 python3 -c 'import json, sys
run = json.load(sys.stdin)
print(run["tags"], run["results"]["wall"]["value"], [(s["readings"], s["missing"]) for s in run["streams"]])' \
		< <(gpudump --info --format jsonl a.gpr)
	same "$output" "{'variant': 'old'} 2.5 [(1, 1), (1, 0), (1, 0), (1, 0)]"
}

@test "a small log cut at any byte, or with any byte altered, never gives a wrong row or exit 0" {
	log_of "run; stream a level; 0 a 10; 1 a 11; flush 2; 2 a 12; 3 a 13; end" >a.gpr
	python3 - <<-'END'
		import subprocess
		log = open("a.gpr", "rb").read()
		right = {b"run,time_s,stream,unit,value"} | {b"1,%d,a,,%d" % (t, 10 + t) for t in range(4)}
		for i in range(len(log)):
		    for bad in log[:i], log[:i] + bytes([log[i] ^ 1 << i % 8]) + log[i + 1:]:
		        done = subprocess.run(["gpudump"], input=bad, capture_output=True)
		        assert done.returncode == (3 if bad else 1), (i, done)
		        assert set(done.stdout.splitlines()) <= right, (i, done)
		        assert not bad or b"standard input: byte " in done.stderr, (i, done)
	END
}

@test "-o refuses an input, and a failure leaves the file as it was" {
	sample_log >a.gpr
	run -2 gpudump -o a.gpr a.gpr
	contains "$output" "also an input"
	echo precious >kept.csv
	run -1 gpudump -o kept.csv no-such.gpr
	run -1 gpudump -o kept.csv -e typo a.gpr
	contains "$output" "no stream matches 'typo'; there are: power, mem, cycles, pstate"
	same "$(cat kept.csv)" precious
}

@test "--info fits a terminal, with whole names and each note once" {
	note=$(printf 'a~long~caveat~%.0s' {1..8})end
	log_of "run 1700000000 1; info command $note; 0 note $note" \
		"stream gpu0.tensor_active window_mean unit=% period=0.1 update=0.1 caveat=$note alias=$note" \
		"stream gpu1.tensor_active window_mean unit=% period=0.1 update=0.1 caveat=$note" \
		"1 gpu0.tensor_active 5; end" >in.gpr
	run -0 on_terminal 80 gpudump --info in.gpr
	contains "$output" "  gpu0.tensor_active  window_mean  %     100 ms   100 ms         1"
	contains "$(xargs <<<"$output")" "gpu0.tensor_active, gpu1.tensor_active: ${note//\~/ }"
	contains "$(gpudump --info in.gpr | tail -n 1)" "${note//\~/ }"
}
