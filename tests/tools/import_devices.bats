#!/usr/bin/env bats
# Rows of different devices, hosts or processes never share a stream.
load common
load import

@test "N devices that take turns give N streams, or a refusal" {
	"${PYTHON:-python3}" -IS "$ROOT/tests/faults/interleaved.py"
}

# polls FORMAT: the rows that printf makes of each second from 0 to 3, twice over.
polls() {
	# shellcheck disable=SC2059 # the caller gives the format
	printf "$1" 0 0 1 1 2 2 3 3
}

@test "date lines stamp the rows after them, with or without a header" {
	local date
	for date in 'Fri Mar 14 10:00:%s0 UTC 2025' 17419464%s0; do
		imported "$(polls "$date\\nutilization.gpu [%%], power.draw [W]\\n90, 300\\n0, 5%.0s\\n")\n"
		same "$(figure total gpu0.power) $(figure total gpu1.power)" '9000 150'
		same "$(gpudump --clock wall log.gpr | cells time_s | tail -n 1)" 1741946430
	done
	imported "$(polls '2025-03-14 10:00:%s0\n7 %%, 2%.0s W\n')\n"
	same "$(figure total column2)" 60
	same "$(imported '2025-03-14 10:00:00\nv,w\n1,2\n3,4\n' --interval 1s)" '1,0,v,,1 1,1,v,,3 1,0,w,,2 1,1,w,,4'
}

@test "a host and an index together name a GPU" {
	same "$(imported "time,host,gpu,v\n$(printf '%s\\n' {0,1},{'a,0,1','a,1,2','b,0,3','b,1,4'})" | grep -o '1,0,[^ ]*' | xargs)" \
		'1,0,a.gpu0.v,,1 1,0,a.gpu1.v,,2 1,0,b.gpu0.v,,3 1,0,b.gpu1.v,,4'
}

@test "the cure that a message names gives the right numbers" {
	local table
	table="power.draw [W]\n$(polls '300%.0s\n50%.0s\n')\n"
	imported "$table" --interval 1s
	said 'give gpuimport --devices 2'
	imported "$table" --interval 1s --devices 2
	same "$(figure total gpu0.power) $(figure total gpu1.power)" '900 150'
	quiet

	table="time,p [W]\n$(polls '%s.001,300\n%s.002,50\n')\n"
	refused 'give gpuimport --devices 2' "$table"
	imported "$table" --devices 2
	same "$(figure total gpu0.p) $(figure total gpu1.p)" '900 150'
	imported "$table" --devices 1
	same "$(figure readings p)" 8

	# The second process starts after the lines that the columns are judged by.
	table="time,pid,v\n$(seq -f '%g,7,1' 300)\n301,8,5\n302,7,1\n303,8,5\n"
	refused "give gpuimport --devices 'pid'" "$table"
	imported "$table" --devices pid
	same "$(figure mean pid7.v) $(figure mean pid8.v)" '1 5'
	refused "no column 'x'" "$table" --devices x
}

@test "one GPU stays one, with coarse stamps, pauses or a header on each page" {
	imported "timestamp, power.draw [W]\n$(printf '2024/01/01 00:00:0%s, 5\\n' 0 1 1 1 2 2 2 3 3 4 4 4)"
	same "$(figure readings gpu0.power)" 12
	said 'if the stamps are too coarse'
	imported "timestamp, power.draw [W]\n$(printf '2024/01/01 00:%s.000, 5\\n' {00,10,20}:0{0,1,2})"
	same "$(figure readings gpu0.power)" 9
	imported "$(for _ in 1 2 3; do echo 'power.draw [W]' && seq 20; done)\n" --interval 1s
	same "$(figure readings gpu0.power)" 60
}

# unindexed LEFT_OUT: three GPUs of 100, 200 and 300 W, polled at seconds 0 to 7. LEFT_OUT is a
# pattern for the second and the GPU of the rows that are missing.
unindexed() {
	echo 'timestamp, power.draw [W]'
	printf '%s\n' {0..7}{0..2} | grep -vE "^($1)$" |
		awk '{ printf "2025/01/01 10:00:0%d.00%d, %d\n", $1 / 10, $1 % 10, 100 * ($1 % 10 + 1) }'
}

@test "a first or last poll that is short is left out, whichever GPU it lacks" {
	local gone
	for gone in 00 02 '0[01]' 70 71 72 '7[01]'; do
		imported "$(unindexed "$gone")\n"
		same "$gone $(gpusummary log.gpr | cells total | xargs)" "$gone 600 1200 1800"
		said 'nothing says whose'
	done
	imported "$(unindexed 72)\nUnable to determine the device handle for GPU0000:3B:00.0: Unknown Error\n"
	same "$(gpusummary log.gpr | cells total | xargs)" '700 1400 1800'
}

@test "a GPU with no index that comes in mid-log is refused" {
	refused 'do not always come 2 at a time' "$(unindexed '[0-3]0|.2')\n"
}

@test "a GPU that takes over another's index starts a run" {
	imported "timestamp, index, uuid, power.draw [W]\n$(printf '2025/01/01 10:00:0%s\\n' \
		{0,1,2}{', 0, GPU-a, 100',', 1, GPU-b, 300'} {3,4}', 0, GPU-b, 300')"
	same "$(figure total gpu0.power | xargs) $(figure total gpu1.power)" '200 300 600'
	said 'line 8: gpu0.uuid changes'
}

@test "a device's number is known by its other usual names" {
	local name
	for name in DeviceId gpu_num minor_number; do
		imported "time,$name,p [W]\n$(polls '%s.0,0,100\n%s.5,1,300\n')\n"
		same "$(figure total gpu0.p) $(figure total gpu1.p)" '300 900'
	done
}

@test "two hosts in one file are refused, and one GPU's square wave is not" {
	refused 'the rows of one device come 2 at a time' "time,gpu_id,p\n$(polls '%s.0,0,100\n%s.3,0,300\n')\n"
	imported "time,gpu_id,p\n$(polls '%s.0,0,100\n%s.3,0,300\n')\n" --devices 1
	same "$(figure readings gpu0.p)" 8
	imported "time,gpu_id,p\n$(polls '%s.0,0,100\n%s.5,0,300\n')\n"
	quiet
	refused "a host's or a task's label" "$(polls 'a: 2025/01/01 10:00:0%s.000, 0, 5 W\nb: 2025/01/01 10:00:0%s.300, 0, 7 W\n')\n"
}

@test "names or indices that take turns are devices, though one goes or comes" {
	imported "time,command,v\n$(polls '%s.0,python,10\n%s.4,java,90\n')\n"
	same "$(figure mean python.v) $(figure mean java.v)" '10 90'
	imported "time,gpu,v\n0,2,25\n0.1,1,15\n0.2,0,5\n$(polls '1%s.0,2,25\n1%s.4,0,5\n')\n"
	same "$(figure max gpu0.v) $(figure min gpu1.v) $(figure min gpu2.v)" '5 15 25'
	imported "time,gpu\n$(polls '%s.0,0\n%s.5,100\n')\n"
	same "$(figure mean gpu)" 50
	imported "timestamp, serial, power.draw [W]\n$(polls '2025/01/01 10:00:0%s.000, [N/A], 100\n2025/01/01 10:00:0%s.002, [N/A], 300\n')\n"
	same "$(figure total gpu0.power) $(figure total gpu1.power)" '300 900'
}

@test "a table whose rows are mostly skipped is refused, though they are wordy or runs" {
	refused '2 of its 3 rows' "timestamp, name, pstate, power.draw [W]\n$(printf '2025/01/01 10:00:0%s, 5 W\\n' '0, T4, P0' {1,2}', T4, P0, On, Off')"
	refused '2 of its 3 rows' 'variant,wall\na,1\na,1,5\nb,2,5\n'
}
