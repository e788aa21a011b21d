#!/usr/bin/env bats
load common
load import

@test "dmon's columns are found by name, and - is missing" {
	local top='# gpu    new     sm    pwr     fb\n# Idx   errs      %      W     MB\n'
	local rows='    0      1     40      -    155\n    1      -     50    200      7\n'
	local expected='1,0,gpu0.mem_used,MiB,155 1,1,gpu0.mem_used,MiB,155 1,0,gpu0.new,errs,1 1,1,gpu0.new,errs,1'
	expected+=' 1,0,gpu0.power,W, 1,1,gpu0.power,W, 1,0,gpu0.util,%,40 1,1,gpu0.util,%,40'
	expected+=' 1,0,gpu1.mem_used,MiB,7 1,1,gpu1.mem_used,MiB,7 1,0,gpu1.new,errs, 1,1,gpu1.new,errs,'
	expected+=' 1,0,gpu1.power,W,200 1,1,gpu1.power,W,200 1,0,gpu1.util,%,50 1,1,gpu1.util,%,50'
	same "$(imported "$top$rows$top$rows    0      1     4")" "$expected"
	said 'taken to be 1 s apart'
	said 'line 9: it is cut short'
	same "$(imported '#gpu, pwr\n#Idx, W\n0, 5\n0, 6\n' --interval 2s)" '1,0,gpu0.power,W,5 1,2,gpu0.power,W,6'
	quiet
	same "$(imported '#Date Time gpu pwr\n#YYYYMMDD HH:MM:SS Idx W\n 20240104 23:59:59 0 5\n 20240105 00:00:04 0 6\n')" \
		'1,0,gpu0.power,W,5 1,5,gpu0.power,W,6'
	refused 'record `nvidia-smi dmon' '# gpu pid type sm mem command\n# Idx # C/G % % name\n 0 12 C 5 6 python\n'
}

@test "dcgmi's shares become percentages, and its energy a counter" {
	local top='#Entity   1003   TOTEC\nID               mJ\n'
	same "$(imported "${top}GPU 1  0.250  1000\nGPU-I 3  N/A  0\n${top}GPU 1  0.500  61000\n")" \
		'1,0,gpu-i3.energy,J,0 1,0,gpu-i3.occupancy,%, 1,0,gpu1.energy,J,1 1,1,gpu1.energy,J,61 1,0,gpu1.occupancy,%,25 1,1,gpu1.occupancy,%,50'
	same "$(figure mean gpu1.energy) $(figure mean gpu1.occupancy)" '60 50'
}

@test "dcgmi's columns have fixed widths, so a cell may hold blanks or nothing" {
	local top='#Entity   DVNAM        POWINST   CPUPU   \nID                     W\n'
	same "$(imported "${top}GPU 0     Tesla T4     35.125            \nCPU 0                            88.5\n")" \
		'1,0,cpu0.CPUPU,W,88.5 1,0,cpu0.power,W, 1,0,gpu0.CPUPU,W, 1,0,gpu0.power,W,35.125'
	contains "$(gpudump --info log.gpr)" 'gpu0.model: Tesla T4'
}

@test "a sentinel, or a value that no sensor gives, is missing" {
	local value
	for value in 255 -1 65535 2147483632 4294967295 140737488355328.000 9223372036854775794 18446744073709551615; do
		same "$value $(imported "#Entity GPUTL\nID\nGPU 0 50\nGPU 0 $value\nGPU 0 101\n")" \
			"$value 1,0,gpu0.util,%,50 1,1,gpu0.util,%, 1,2,gpu0.util,%,101"
		said 'cannot be a reading of gpu0.util'
	done
	imported '#Entity TOTEC\nID\nGPU 0 1000\nGPU 0 9223372036854775792\nGPU 0 5000\n'
	same "$(figure total gpu0.energy)" 4
	same "$(imported 'time,cpu [%],gpu_util,bytes\n0,800,4294967295,4294967295\n')" \
		'1,0,bytes,,4294967295 1,0,cpu,%,800 1,0,gpu_util,,'
	# Far into a table, where rows are read in blocks.
	imported "time,load [%]\n$(seq -f '%g,50' 3000)\n3001,65535\n3002,50\n"
	same "$(figure max load) $(figure readings load)" '50 3001'
	said 'line 3002: 65535'
}

@test "a GPU's energy and power get a note if they disagree" {
	local top='timestamp,gpu,socket_power,total_energy_consumption\n1741946400,0,100,5000\n'
	imported "${top}1741946405,0,100,5000.5\n"
	contains "$(figure note gpu0.energy)" 'disagrees with gpu0.power'
	contains "$(figure note gpu0.power)" 'is 0.1 W'
	imported "${top}1741946405,0,100,5450\n"
	same "$(figure note gpu0.energy)" ''
}

@test "throttle reasons take their live names, beside their own column" {
	same "$(imported 'index, clocks_event_reasons.active\n0, 0x0000000000000000\n0, 0x0000000000000024\n0, [N/A]\n' --interval 1s)" \
		"$(printf '1,%s,gpu0.clocks_event_reasons.active,,%s ' 0 0x0000000000000000 1 0x0000000000000024 2 '')"\
'1,0,gpu0.throttle,,none 1,1,gpu0.throttle,,power_cap+sw_thermal 1,2,gpu0.throttle,,'
	contains "$(imported 'clocks_throttle_reasons.hw_slowdown\nActive\nNot Active\n' --interval 1s)" \
		'1,0,gpu0.throttle,,hw_slowdown 1,1,gpu0.throttle,,none'
	contains "$(imported '#Entity DVCCTR\nID\nGPU 0 32\n')" '1,0,gpu0.throttle,,sw_thermal'
}

@test "amd-smi's columns get their units, and a list is one cell" {
	same "$(imported 'timestamp,gpu,vcn,socket_power,edge,hotspot,mem\n1743747146,2,[0, 0],137,N/A,41,32\n')" \
		'1,0,gpu2.edge,C, 1,0,gpu2.mem_temp,C,32 1,0,gpu2.power,W,137 1,0,gpu2.temp,C,41'
	same "$(imported 'gpu,gfx,gfx_clock,mem\n0,90,2100,7\n')" '1,0,gpu0.clock,MHz,2100 1,0,gpu0.mem_util,%,7 1,0,gpu0.util,%,90'
	same "$(imported 'gpu,power_usage,mem,vram_used\n0,600,41,150\n')" '1,0,gpu0.mem_used,MiB,150 1,0,gpu0.mem_util,%,41 1,0,gpu0.power,W,600'
	same "$(imported 'gpu,gfx,vram_used\n0,9,150.5\n')" '1,0,gpu0.mem_used,MiB,154112 1,0,gpu0.util,%,9'
}

# sample MILLISECONDS RENDER VIDEO
sample() {
	printf '{\\n"period": {"duration": %s, "unit": "ms"},\\n"frequency": {"actual": 300.5, "unit": "MHz"},' "$1"
	printf '"engines": {"Render/3D/0": {"busy": %s, "unit": "%%"}, "Video/1": {"busy": %s, "unit": "%%"}}\\n}' "${@:2}"
}

@test "intel_gpu_top -J is means over stated intervals, with or without commas and brackets" {
	local a b text
	a=$(sample 3000 10 20) b=$(sample 1000 50 0)
	for text in "$a\n$b\n" "[\n$a\n$b\n" "[\n$a,\n$b\n]\n" "$a\n${a:0:70}\n$b\n${a:0:70}"; do
		same "$(imported "$text")" \
			'1,3,gpu0.clock,MHz,300.5 1,4,gpu0.clock,MHz,300.5 1,3,gpu0.rcs0,%,10 1,4,gpu0.rcs0,%,50 1,3,gpu0.util,%,20 1,4,gpu0.util,%,50 1,3,gpu0.vcs1,%,20 1,4,gpu0.vcs1,%,0'
	done
	said 'skipped 2 lines'
	same "$(figure mean gpu0.rcs0)" $(((3 * 10 + 50) / 4))
}

@test "intel_gpu_top -l and -c give the same streams" {
	local top=' Freq MHz      IRQ RC6 Power           VCS/1 \n req  act       /s   %     W       %  se  wa \n'
	local expected='1,0,gpu0.clock,MHz,2 1,0,gpu0.clock_requested,MHz,1 1,0,gpu0.interrupts,/s,3 1,0,gpu0.power,W,5.5'
	expected+=' 1,0,gpu0.rc6,%,4 1,0,gpu0.util,%,6 1,0,gpu0.vcs1,%,6 1,0,gpu0.vcs1.sema,%,7 1,0,gpu0.vcs1.wait,%,8'
	same "$(imported "$top   1    2        3   4  5.50    6.00   7   8 \n$top" --interval 1s)" "$expected"
	quiet
	same "$(imported 'VCS/1 %,VCS/1 se,VCS/1 wa,Freq MHz req,Freq MHz act,IRQ /s,RC6 %,Power W gpu\n6,7,8,1,2,3,4,5.5\n')" "$expected"
}

@test "intel_gpu_top's GTs take their live names, and their mean gets a note" {
	same "$(imported ' Freq GT0 MHz  Freq GT1 MHz  IRQ  RC6 GT1\n req act req act /s % pkg\n 1 2 3 4 5 6 7\n')" \
		'1,0,gpu0.clock,MHz,2 1,0,gpu0.clock_requested,MHz,1 1,0,gpu0.gt1.clock,MHz,4 1,0,gpu0.gt1.clock_requested,MHz,3 1,0,gpu0.gt1.rc6,%,6 1,0,gpu0.interrupts,/s,5 1,0,gpu0.package_power,W,7'
	imported 'Freq MHz act,RCS %\n1,2\n1,2\n'
	contains "$(figure note gpu0.clock)" 'the mean of the GTs'
}

@test "perf stat's sleeping and omitted threads count 0, whatever their names" {
	local line='%s.000000000,%s,%s,msec,task-clock,0,100.00,,\n'
	# shellcheck disable=SC2059 # the format is a line of perf's
	printf "$line" 1 'a b-1' 900 2 'a b-1' '<not counted>' 3 'a b-1' 300 3 pool,2-7 500 4 'a b-1' 100 >threads
	same "$(gpuresample -s 1s threads | cut -d, -f4- | tail -n +2 | xargs)" '90,0 0,0 30,50 10,0'
	same "$(readings threads | grep -o '[^,]*.task-clock' | sort -u | paste -sd /)" '2-7.task-clock/a b-1.task-clock'
	same "$(imported '#  time counts unit events\n 1.000000000  Render Thread-9  30.00 msec task-clock\n')" '1,1,Render Thread-9.task-clock,s,0.03'
	same "$(imported '1.000000000,5,,tsc [msr],9,100.00,,\n1.000000000,<not counted>,ns,duration_time,0,100.00,,\n')" \
		'1,1,duration_time,s, 1,1,tsc [msr],,5'
}

@test "perf stat's clocks are times with or without a unit, and a frequency is a level" {
	imported '#  time counts unit events\n 2.000000000 990,000,000 task-clock\n 2.000000000 500.250000 cpu-clock (msec)\n 2.000000000 900 ms xe/c6/\n 2.000000000 2,000 MHz xe/f/\n'
	same "$(figure total task-clock) $(figure total cpu-clock) $(figure mean xe/c6/) $(figure max xe/f/)" '0.99 0.50025 45 2000'
}

@test "perf stat gives the same counts in every format and locale" {
	local text at='     1.500000000'
	for text in \
		"#  time counts unit events\n$at  1,234,567      cycles:u  (50.00%)\n$at  1,500.25 msec task-clock  # 1.0 CPUs utilized\n$at   # 0.5 more\n$at <not counted>  a/b=1,c=2/  (0.00%)\n" \
		"$at  1.234.567      cycles:u  (50,00%)\n$at  1.500,25 msec task-clock\n$at <not counted>  a/b=1,c=2/  (0,00%)\n" \
		"$at  1\xc2\xa0234\xc2\xa0567      cycles:u  (50,00%)\n$at  1 500,25 msec task-clock\n$at <not counted>  a/b=1,c=2/  (0,00%)\n" \
		"$at,1234567,,cycles:u,5,50.00,,\n$at,1500.25,msec\n,task-clock,9,100.00,1.0,CPUs\n$at,,,,,0.5,more\n$at,<not counted>,,a/b=1,c=2/,0,0.00,,\n" \
		"$at,1234567,,cycles:u,5,50,00,,\n$at,1500,25,msec,task-clock,9,100,00,1,0,CPUs\n$at,<not counted>,,a/b=1,c=2/,0,0,00,,\n" \
		'1,5;1234567;;cycles:u;5;50;;\n1,5;1500,25;msec;task-clock;9;100;;\n1,5;<not counted>;;a/b=1,c=2/;0;0;;\n' \
		"$(printf '{"interval" : 1.500000000, "counter-value" : "%s", "unit" : "%s", "event" : "%s", "pcnt-running" : %s}\\n' \
			1234567,000000 '' cycles:u 50,00 1500,250000 msec task-clock 100,00 '<not counted>' '' a/b=1,c=2/ 0,00)"; do
		same "$text $(imported "$text")" "$text "'1,1.5,"a/b=1,c=2/",, 1,1.5,cycles:u,,1234567 1,1.5,task-clock,s,1.50025'
		quiet
		contains "$(figure note cycles:u)" multiplexed
	done
	near "$(figure mean task-clock)" "$(awk 'BEGIN { printf "%.9f", 100 * 1.50025 / 1.5 }')"
}

@test "perf stat -x, gives the same count with and without its time and CPU columns" {
	local before
	for before in '' '1.000123456,' 'CPU3,' '1.000123456,CPU3,' '1.000123456,S0-D0-C1,2,' '1.000123456,app-77,'; do
		imported "${before}1234,,cycles,1000,100.00,,\n"
		same "$before $(gpusummary -e cycles log.gpr | cells total)" "$before 1234"
	done
	same "$(imported '1.000000001,CPU0,1,,a,9,100.00\n1.000000001,CPU1,2,,a,9,100.00\n1.000000001,CPU0,3,,a,9,100.00\n summary,CPU0,1,,a,9,100.00\n')" \
		'1,1.000000001,cpu0.a,,1 1,1.000000001,cpu0.a#2,,3 1,1.000000001,cpu1.a,,2'
	local totals=" Performance counter stats for 'x':\n\n  1,234   cycles\n\n  2.5 seconds time elapsed\n  0.1 seconds user\n"
	same "$(imported "$totals$totals")" '1,2.5,cycles,,1234 2,2.5,cycles,,1234'
	quiet
	# The first interval starts with the run, however long it is.
	imported '# started on Thu Jan  1 00:01:40 1970\n5.000000000,50,,a,9,100.00\n6.000000000,10,,a,9,100.00\n7.000000000,10,,a,9,100.00\n7.000000000,10,,br'
	said 'line 5: it is cut short'
	same "$(figure total a) $(figure max a)" '70 10'
	same "$(gpudump --clock wall log.gpr | cells time_s value=50)" 105
}

@test "MangoHud's frames of 10, 10 and 40 ms are 50 a second, and a stutter counts" {
	local top='os,cpu,gpu\nLinux,Ryzen,Radeon\nfps,frametime,gpu_vram_used,elapsed\n'
	imported "${top}100,10,1.5,510000000\n100,10,1.5,520000000\n25,40,1.5,560000000\n"
	quiet
	same "$(figure mean fps) $(figure mean gpu0.mem_used)" '50 1536'
	contains "$(gpudump --info log.gpr)" 'gpu0.model: Radeon'
	# In microseconds, as older versions wrote it.
	imported "${top}25,40000,1,40000000\n100,10000,1,50000000\n100,10000,1,60000000\n2,500000,1,560000000\n100,10000,1,570000000\n"
	near "$(figure mean fps)" "$(awk 'BEGIN { printf "%.9f", 5 / 0.57 }')"
	same "$(figure max frametime)" 500
	imported "${top}100,10,1,100000000\n50,20,1,200000000\n"
	same "$(figure mean fps)" 75
}

@test "every real file imports, with the numbers of its text" {
	needs_data
	"${PYTHON:-python3}" -IS "$ROOT/tests/tools/import_real_files.py" "$DATA"
}
