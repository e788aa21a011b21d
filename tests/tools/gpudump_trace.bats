#!/usr/bin/env bats
load common

# events TYPE... <TRACE: a line for each, with its thread by name.
events() {
	python3 -IS -c '
import json, sys
events = json.load(sys.stdin)["traceEvents"]
threads = {e["tid"]: e["args"]["name"] for e in events if e["name"] == "thread_name"}
for e in sorted(events, key=lambda e: (e["pid"], e["ts"])):
    if e["ph"] in sys.argv[1:]:
        words = [e["pid"], e["ts"], e.get("dur"), e["name"], threads.get(e.get("tid"))]
        words += [f"{key}={value}" for key, value in e.get("args", {}).items()]
        print(*(word for word in words if word is not None), sep="|")' "$@"
}

@test "levels are at their stamps, and rates and means at the start of their time" {
	log_of "run; stream p level unit=W scale=0.001; stream e counter unit=J; stream u window_mean unit=%" \
		"stream tokens amount flags=2; 0 p 1500; 1.0000005 p 2500; 0 e 0; 1 e 10; 1.000001 e 11; 3 e 50; 2 u 40; 3 u 60" \
		"1 tokens 5; 2 tokens 7; end" | gpudump --format trace | events C >out
	same "$(grep '|p|' out)" "$(rows '1|0|p|W=1.5' '1|1000000.5|p|W=2.5')"
	same "$(grep '|e|' out)" "$(rows '1|0|e|W=10' '1|1000000|e|W=20')"
	same "$(grep '|u|' out)" "$(rows '1|1000000|u|%=40' '1|2000000|u|%=60')"
	same "$(grep '|tokens|' out | cut -d= -f2 | paste -sd' ')" "0 5 12 12"
}

@test "phases, states and nested ranges are slices, and what cannot nest is asynchronous" {
	log_of 'run; tag variant v; stream s state; 0 s P8; 1 s P8; 2 s P0; 1 phase "a"; 3 phase b' \
		"1 begin outer 7; 2 begin inner 7; 3 end inner 7; 4 begin late 7; 5 end outer 7; 2 note hm; end 6" \
		"run; 0 phase c; end 1" | gpudump --format trace >out.json
	same "$(events X <out.json | sort)" "$(rows '1|0|1000000|(start)|phases' '1|0|2000000|P8|s' \
		'1|1000000|2000000|"a"|phases' '1|2000000|4000000|P0|s' '1|2000000|1000000|inner|ranges 7' \
		'1|3000000|3000000|b|phases' '1|4000000|2000000|late|ranges 7' '2|0|1000000|c|phases' | sort)"
	same "$(events b e i <out.json)" "$(rows '1|1000000|outer' '1|2000000|hm|count=0' '1|5000000|outer')"
	contains "$(events M <out.json)" "name=run 1: v"
}

@test "a gap is marked, and a log that is cut short still gives whole JSON" {
	log_of "run 1000; stream p level; stream q level; 0 p 1; 0 q 1; 30 p 2; flush 31" >in.gpr
	run -3 gpudump --format trace -e p --clock wall -o out.json in.gpr
	same "$(events b e C <out.json)" \
		"$(rows '1|1000000000|p|value=1' '1|1000000000|no data: p' '1|1030000000|no data: p' '1|1030000000|p|value=2')"
}

@test "each queue has a track of its launches, and another where they overlap" {
	log_of 'run; 1 kernel _Z1av 2 call=0.5 queue=7 op=mm grid=2,1,1; 2 kernel b 2 queue=7; 3 kernel c 1 queue=7' \
		'2 copy copy~HtoD 1 queue=8 process=5 bytes=64; end 4' | gpudump --format trace | events X >out
	same "$(sort out)" "$(rows '1|1000000|2000000|a()|gpu0 queue 7|us after its call=500000|op=mm|grid=2x1x1' \
		'1|2000000|1000000|copy HtoD|gpu0 queue 8 of process 5|bytes=64' \
		'1|2000000|2000000|b|gpu0 queue 7 (2)' '1|3000000|1000000|c|gpu0 queue 7')"
}

@test "a trace for a viewer, which lacks the calls and devices, is not read back as PyTorch's" {
	log_of 'run; 1 kernel a 2; end 4' | gpudump --format trace >trace.json
	run -1 gpusummary -K trace.json
	[[ $output == *'not from torch.profiler'* ]]
}
