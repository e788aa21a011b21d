#!/usr/bin/env bats
load common
load import

SMI='timestamp, index, name, pstate, power.draw [W], clocks.current.sm [MHz]
2024/03/15 10:00:00.000, 0, Tesla T4, P0, 56.12 W, 1410 MHz
2024/03/15 10:00:00.002, 1, Tesla T4, P8, [N/A], 300 MHz
2024/03/15 10:00:01.000, 0, Tesla T4, P0, 1060.5 W, 1410 MHz
2024/03/15 10:00:01.002, 1, Tesla T4, P8, 9.31 W, 300 MHz
'
SMI_READINGS='1,0,gpu0.clock,MHz,1410 1,1,gpu0.clock,MHz,1410 1,0,gpu0.power,W,56.12 1,1,gpu0.power,W,1060.5'\
' 1,0,gpu0.pstate,,P0 1,1,gpu0.pstate,,P0 1,0.002,gpu1.clock,MHz,300 1,1.002,gpu1.clock,MHz,300'\
' 1,0.002,gpu1.power,W, 1,1.002,gpu1.power,W,9.31 1,0.002,gpu1.pstate,,P8 1,1.002,gpu1.pstate,,P8'

@test "nvidia-smi's columns take live names, and constant text becomes a tag" {
	same "$(imported "$SMI" --tag job=7)" "$SMI_READINGS"
	quiet
	run -0 gpudump --info log.gpr
	contains "$output" 'tag gpu1.name=Tesla T4'
	contains "$output" 'tag job=7'
	contains "$output" 'import.format: nvidia-smi'
	same "$(gpudump --clock wall -e power.draw log.gpr | cells time_s value=9.31)" 1710496801.002
}

@test "a table is the same however it was saved" {
	local edit
	for edit in 's/$/\r/' '1s/^/\xef\xbb\xbf/' 's/, /\t/g' 's/, /;/g; 1!s/\./,/g' 's/ W,/,/; s/ MHz$//' \
		's/[^,]*/"&"/g' 's/$/,/' 's/$/\n,,,\n/' '1h; 3G' '1i sep=,' 's/, /;/g; s/1060.5/1.060,5/; s/1410/1.410/; s/\.\([0-9]* W\)/,\1/' \
		's|2024/03/15|15.03.2024|' 's|2024/03/15 \([^,]*\)|2024-03-15T\1Z|' 's/\([^,]*\), \(.*\)/\2, \1/'; do
		printf %s "$SMI" | sed "$edit" >saved
		same "$edit $(readings saved)" "$edit $SMI_READINGS"
		quiet
	done
	printf %s "$SMI" | sed 's/$/\r/' | iconv -t UTF-16 >saved
	same "$(readings saved)" "$SMI_READINGS"
	same "$(imported 'time,T [\260C],\200\n0,1,2\n')" '1,0,T,C,1 1,0,€,,2'
	same "$(imported "${SMI//$'\n'/\\r}")" "$SMI_READINGS"
	same "$(imported "${SMI%$'\n'}")" "$SMI_READINGS"
	quiet
	same "$(imported "Last night\n\n${SMI}Total, , , , 5, 6\nNVML error\n")" "$SMI_READINGS"
	said 'skipped 3 lines; the first is line 1'
	same "$(imported "${SMI#*$'\n'}" --columns timestamp,index,name,pstate,power.draw,clocks.sm)" "$SMI_READINGS"
	contains "$(imported "${SMI#*$'\n'}")" '1,1.002,gpu1.power,W,9.31'
	said 'no header'
}

@test "a last line that was cut anywhere gives no wrong value" {
	local line='2024/03/15 10:00:02.000, 0, Tesla T4, P0, 56.12 W, 1410 MHz' size
	for size in 3 22 26 43 45 51 52 54 55; do
		same "$(imported "$SMI${line:0:size}")" "$SMI_READINGS"
		said 'line 6: it is cut short'
	done
	same "$(imported "$SMI${line:0:53}\0\0\0\0")" "$SMI_READINGS"
	same "$(imported 'time,p\n0,100\n1,5')" '1,0,p,,100 1,1,p,,5'
	said "'5' may be cut short"
}

@test "10, 10 and 100 W at 0, 9 and 10 s are 145 J; and 20, N/A, 40 has a mean of 30" {
	imported 'time,power [W]\n0,10\n9,10\n10,100\n'
	same "$(figure total power) $(figure total_unit power) $(figure mean power)" '145 J 14.5'
	imported 'time,x\n0,20\n1,N/A\n2,40\n'
	same "$(figure mean x)" 30
	imported 'time,energy (J)\n0,100\n2,160\n' --counter energy
	same "$(figure total energy) $(figure mean energy) $(figure unit energy)" '60 30 W'
	refused "no column of numbers matches 'x'" 'time,e\n0,1\n' --counter x
}

@test "time is found in its many forms" {
	local form
	for form in 't_ms|5000|5250' 'time [s]|5|5.25' 'Elapsed (us)|0|250000' 'timeInMillis|1|251' 'time|0 ms|250 ms' \
		'ts|1700000000|1700000000.25' 'epoch|1700000000000|1700000000250' 'ts|1700000000000000001|1700000000250000001' \
		'when|2024-01-01T01:00:00+01:00|2024-01-01 00:00:00.25Z' 'time|23:59:59.9|00:00:00.15' \
		'date|45366.5|45366.50000289352' 'time|10:4:59.900|10:5:0.150' 'time|2024-01-01 10:00:00,100|2024-01-01 10:00:00,350' \
		'when|2024-01-01T10:00:00,100000000+01:00|2024-01-01T10:00:00,350000000+01:00'; do
		IFS='|' read -r name first second <<<"$form"
		same "$form $(imported "v,$name\n1,$first\n2,$second\n")" "$form 1,0,v,,1 1,0.25,v,,2"
	done
	same "$(imported 'Date,Time,v\n20240104,13:54:35,1\n20240106,13:54:35,2\n')" '1,0,v,,1 1,172800,v,,2'
	same "$(imported 'time,v\nms,W\n0,1\n250,2\n')" '1,0,v,W,1 1,0.25,v,W,2'
	same "$(imported 'a b\n1 0\n2 250\n' --time 'b [ms]')" '1,0,a,,1 1,0.25,a,,2'
	same "$(imported 'v\n1\n2\n' --interval 250ms)" '1,0,v,,1 1,0.25,v,,2'
	same "$(imported 'n,time\n1,9\n2,8\n' --time none --interval 1s)" '1,0,n,,1 1,1,n,,2 1,0,time,,9 1,1,time,,8'
	TZ=EST5 imported 'time,v\n1970-01-02 00:00:00,1\n'
	same "$(gpudump --clock wall log.gpr | cells time_s)" $((86400 + 5 * 3600))
}

@test "what is ambiguous or unknown is refused, with the cure" {
	refused '--interval' 'epoch,loss\n1,0.5\n2,0.4\n'
	same "$(imported 'time,v\n01/02/2024 10:00:00,1\n01/02/2024 10:00:05,2\n')" '1,0,v,,1 1,5,v,,2'
	said 'no wall clock'
	refused 'nvidia-smi -q, which is not read; record `nvidia-smi --query-gpu' '\n=====NVSMI LOG=====\n\nTimestamp : 5\n'
	same "$(imported 'time,v\n01/02/2024 10:00,1\n02/02/2024 10:00,2\n' --dates dmy)" '1,0,v,,1 1,86400,v,,2'
	refused '--decimal' 'time;v\n0;1.410\n1;345\n'
	same "$(imported 'time;v\n0;1.410\n1;345\n' --decimal ,)" '1,0,v,,1410 1,1,v,,345'
	refused "--time 'ts [ns]'" 'ts,v\n55000000123456,1\n'
	refused 'there are: a, b' 'a,b\n1,2\n' --time c
	refused "first line is 'Dear diary'. The formats are" '\nDear diary\nnothing today\n'
	refused 'is empty' ''
	refused 'no data' 'time,v\n'
	refused 'cut short in its gzip data' '\037\213\010\0\0\0\0\0'
	[[ ! -e refused.gpr ]]
	refused 'line 3: the day and month' 'time,v\n01/02/2024 10:00:00,1\n02/02/2024 10:00:00,1\n'
	refused '3 of its 5 rows of numbers could not be read' 'time,v\n0,1\n1,2\n2x,3\n3x,4\n4x,5\n' --time time
	run -1 gpuimport -o refused.gpr log.gpr
	contains "$output" 'is a log already'
	run -1 gpuimport -o refused.gpr <(head -c 5000000 /dev/zero | tr '\0' x)
	contains "$output" 'limit of 4 MiB'
	run -2 gpuimport --from nothing
}

@test "time that goes backwards starts a run, but devices keep their own time" {
	same "$(imported 'time,v\n5,1\n5,2\n6,3\n2,4\n')" '1,0,v,,1 1,0,v,,2 1,1,v,,3 2,0,v,,4'
	said 'line 5: time goes backwards'
	same "$(imported 'time,gpu_id,v\n5,0,1\n6,0,2\n4,1,3\n')" '1,1,gpu0.v,,1 1,2,gpu0.v,,2 1,0,gpu1.v,,3'
	same "$(imported 'time,host,v\n0,a,1\n0,b,2\n1,a,3\n1,b,4\n')" '1,0,a.v,,1 1,1,a.v,,3 1,0,b.v,,2 1,1,b.v,,4'
	same "$(imported 'time,gpu\n0,0\n1,1\n2,7\n')" '1,0,gpu,,0 1,1,gpu,,1 1,2,gpu,,7'
	quiet
}

@test "a cell or a later header in another unit is not taken for the first" {
	same "$(imported 'time,m\n0,900 MiB\n1,1.2 GiB\n2,800 MiB\n')" '1,0,m,MiB,900 1,1,m,MiB, 1,2,m,MiB,800'
	said "line 3: '1.2 GiB' in column 'm'"
	same "$(imported 'time,a [W],b\n0,1,2\ntime,b,a [mW]\n1,3,4\n')" '1,0,a,W,1 1,1,a#2,mW,4 1,0,b,,2 1,1,b,,3'
}

@test "a long table gives back every number, whichever way its rows are read" {
	awk 'BEGIN { print "a,time_s,b"; for (i = 0; i < 20000; i++)
		print (i % 997 ? i * 7 % 1000 / 8 - 50 : "") "," i / 100 "," (i % 499 ? i : i "e0") }' >long.csv
	gpuimport long.csv | gpudump >dump.csv
	same "$(cells value stream=a <dump.csv | cksum)" "$(cells a <long.csv | cksum)"
	same "$(cells value stream=b <dump.csv | cksum)" "$(seq 0 19999 | cksum)"
	same "$(cells time_s stream=b <dump.csv | cksum)" "$(cells time_s <long.csv | cksum)"
	same "$(gpudump long.csv | cksum)" "$(cksum <dump.csv)"
}

@test "blocks of rows keep numbers of every length, sign and number of decimals" {
	awk 'BEGIN { print "time_s,v"; for (i = 0; i < 6000; i++)
		print i "," (i % 3 ? "" : "-") substr("987654321987654321", 1, 1 + i % 18) (i % 7 || i % 18 > 9 ? "" : "." i % 100 1) }' >long.csv
	same "$(gpudump long.csv | cells value | cksum)" "$(cells v <long.csv | cksum)"
}

@test "the tables of gpuresample and gpudump import, with their runs, phases and states" {
	local table="time_s,run,phase,p [W],gpu0.pstate\n0,1,(start),1,P0\n1,1,'=a,2,P0\n2,1,'=a,3,P8\n0,2,,4,P8\n1,2,,5,P8\n"
	local expected='1,0,gpu0.pstate,,P0 1,1,gpu0.pstate,,P0 1,2,gpu0.pstate,,P8 1,0,p,W,1 1,1,p,W,2 1,2,p,W,3'
	expected+=' 2,0,gpu0.pstate,,P8 2,1,gpu0.pstate,,P8 2,0,p,W,4 2,1,p,W,5'
	same "$(imported "$table")" "$expected"
	quiet
	same "$(gpudump --labels --verbatim log.gpr | tail -n +2)" '1,1,phase,=a,'
	gpudump log.gpr >dump.csv
	gpuresample -m hold log.gpr >wide.csv
	gpuresample -m hold --long log.gpr >long.csv
	same "$(readings dump.csv)" "$expected"
	same "$(readings long.csv)" "$(readings wide.csv)"
	same "$(gpudump -e p log.gpr | cells value run=1 time_s=1)" 2
	same "$(gpudump --labels --verbatim log.gpr | tail -n +2)" '1,1,phase,=a,'
}

@test "rows flow while the table is still being written, and Ctrl-C loses none" {
	mkfifo live
	env --default-signal=INT gpuimport <live >log.gpr 3>&- &
	local importer=$!
	exec 5>live
	printf '%s' "$SMI" >&5
	printf '2024/03/15 10:00:0%s, %s, Tesla T4, P0, 7 W, 1 MHz\n' 2.000 0 2.002 1 >&5
	wait_until test -s log.gpr
	kill -INT "$importer"
	printf '2024/03/15 10:00:03.000, 0, Tesla T4, P0, 8 W, 1 MHz\n' >&5
	exec 5>&-
	wait "$importer"
	same "$(gpudump log.gpr | cells value stream=gpu0.power | paste -sd ' ')" '56.12 1060.5 7 8'

	gpuimport <live 3>&- | gpuresample >grid.csv 3>&- &
	exec 5>live
	printf 'time,v\n0,1\n1,3\n2,5\n3,7\n' >&5
	wait_until grep -q '^1,1,,4$' grid.csv
	exec 5>&-
	wait "$!"
}

@test "#MP: lines are found anywhere, in any order" {
	{
		yes 'step 1, loss 0.5' | head -n 300
		echo 'sampling #MP:M:W:1700000002000000:30000'
		echo '#MP:ERROR:no NVML#MP:M:W:1700000000000000:10500'
		echo '#MP:M:AW:1700000002000000:40'
		echo '#MP:M:AW:1700000002000000:2'
		echo '#MP:M:W:17000000'
		echo '#MP:L:1700000001000000:copy: to device'
		echo '[Mesh] pc=0x10'
	} >app.log
	same "$(readings app.log)" '1,2,active_warps,,40 1,2,active_warps,,2 1,0,power,W,10.5 1,2,power,W,30'
	said 'line 302: the program reported: no NVML'
	said 'skipped 1 line, line 305'
	said '--from samples'
	same "$(gpudump --labels log.gpr | tail -n +2)" '1,1,phase,copy: to device,'
	same "$(figure total active_warps 2>/dev/null)" 42
	contains "$(gpudump --info log.gpr)" 'the program reported: no NVML'
	awk 'BEGIN { for (i = 9999; i >= 0; i--) print "#MP:M:x:" i * 7 % 10000 ":" i * 7 % 10000 }' >shuffled.log
	same "$(gpudump shuffled.log | cells value | cksum)" "$(seq 0 9999 | cksum)"
}
