#!/usr/bin/env bats
# The monitors whose output is no plain table of moments.
load common
load import

# smi_table SECOND WATTS
smi_table() {
	cat <<-END
		Fri Mar 14 10:00:$1 2025
		+-----------------------------------------------------------------------------+
		| NVIDIA-SMI 550.54       Driver Version: 550.54.15    CUDA Version: 12.4     |
		| GPU  Name        Persistence-M| Bus-Id        Disp.A | Volatile Uncorr. ECC |
		| Fan  Temp  Perf  Pwr:Usage/Cap|         Memory-Usage | GPU-Util  Compute M. |
		|===============================+======================+======================|
		|   0  Tesla T4            Off  | 00000000:00:04.0 Off |                    0 |
		| 30%   50C    P0   $2W / 300W |   2000MiB / 16384MiB |     80%      Default |
		|                               |                      |                  N/A |
		|   1  NVIDIA GB10          On  | 0000000F:01:00.0 Off |                  N/A |
		|ERR!   39C    P8     9W /  N/A | Not Supported        |     N/A      Default |
		+-----------------------------------------------------------------------------+
		|  1    1   0   0  |     13MiB / 19968MiB | 42      0 |  3   0    2    0    0 |
		|    0   N/A  N/A      4100      C   python                           1990MiB |

	END
}

@test "nvidia-smi's default table gives each GPU's streams" {
	{ smi_table 00 100 && smi_table 05 200 && smi_table 10 300; } >smi.log
	readings smi.log
	quiet
	same "$(figure total gpu0.power) $(figure total gpu1.power)" "$((150 * 5 + 250 * 5)) 90"
	same "$(gpusummary log.gpr | cells mean | xargs)" '80 200 300 2000 16384 50 30 100 9 39 100'
	contains "$(gpudump --info log.gpr)" 'gpu1.model: NVIDIA GB10'
	{ cat smi.log && smi_table 15 400 | head -c 480; } >cut.log
	readings cut.log
	same "$(figure max gpu0.power)" 300
	refused '--from nvidia-smi-table' "$(smi_table 00 100 && yes 'the loss falls' | head -n 50)"
}

@test "tegrastats gives its rails in watts, with or without dates and units" {
	local orin='RAM 20/80MB (lfb 2x4MB) CPU [50%@12,off,10%@7] GR3D_FREQ 40%@[305,0] gpu@40.5C cv0@-256C VDD_IN 5000mW/1mW NC 0mW/0mW'
	imported "03-04-2025 23:59:58 $orin\n03-05-2025 00:00:02 $orin\n03-05-2025 00:00:03 ${orin:0:101}"
	same "$(figure total VDD_IN) $(figure mean gpu0.util) $(figure mean gpu0.clock) $(figure mean gpu0.temp)" '20 40 305 40.5'
	same "$(figure mean cpu.util) $(figure mean cpu2.clock) $(figure mean mem.used) $(figure readings cv0.temp)" '30 7 20 0'
	said 'line 3: it is cut short'
	local nano='RAM 6/39MB (lfb 6x4MB) IRAM 0/252kB(lfb 252kB) GR3D_FREQ 0% POM_5V_IN 900/943 POM_5V_GPU 250/9'
	imported "$nano\n$nano\n" --interval 2s
	same "$(figure total POM_5V_IN) $(figure total gpu0.power)" '1.8 0.5'
}

@test "PresentMon's frames of 10, 10 and 40 ms are 50 a second, whatever its stamps" {
	local form
	for form in 'TimeInSeconds,msBetweenPresents 5.01 5.02 5.06' 'TimeInSeconds,MsBetweenPresents 5010 5020 5060' \
		'CPUStartTime,FrameTime 5000 5010 5020' 'CPUStartQPC,FrameTime 2000000000 2000100000 2000200000' \
		'CPUStartQPC,FrameTime 0 35795 71590' 'CPUStartDateTime,FrameTime 9:00:00.00 9:00:00.01 9:00:00.02'; do
		read -r names first second third <<<"$form"
		imported "Application,ProcessID,SwapChainAddress,$names\n$(printf 'a.exe,1,0x1,%s,%s\\n' "$first" 10 "$second" 10 "$third" 40)"
		same "$form $(figure mean fps) $(figure duration_s fps)" "$form 50 0.06"
		quiet
	done
}

@test "PresentMon's swap chains stay apart, and each covers only its own time" {
	imported "Application,ProcessID,SwapChainAddress,TimeInSeconds,msBetweenPresents\n$(printf '%s\\n' \
		a.exe,1,0x1,1.01,10 a.exe,1,0x1,1.02,10 dwm.exe,2,0x2,0.5,500 dwm.exe,2,0x2,1,500 a.exe,1,0x3,2,100 a.exe,1,0x3,2.025,25)"
	same "$(figure mean a.exe.fps) $(figure mean dwm.exe.fps) $(figure mean 'a.exe#2.fps')" '100 2 16'
	quiet
}

@test "turbostat gives the machine's rows" {
	local top='Time_Of_Day_Seconds\tCore\tCPU\tBusy%%\tPkgWatt\n' poll
	poll='%s.004\t-\t-\t50.00\t20.00\n%s.001\t0\t0\t90.00\t20.00\n%s.003\t1\t1\t10.00\n'
	# shellcheck disable=SC2059 # the format is one interval's lines
	imported "turbostat version 2024.01.01\n$(printf "$top$poll" 1741946400{,,} 1741946405{,,})\n"
	same "$(figure total PkgWatt) $(figure mean Busy%)" '100 50'
	quiet
}

@test "each of CodeCarbon's runs is its last row" {
	imported "timestamp,project_name,run_id,duration,gpu_power,gpu_energy\n$(printf '2025-03-14T10:%s,p,%s\\n' \
		00:18 a,18,100,0.0005 00:36 a,36,100,0.001 10:00 b,72,100,0.002)"
	same "$(figure total gpu_energy | xargs) $(figure mean gpu_energy | xargs)" '3600 7200 100 100'
}

@test "color codes and no-break spaces change nothing" {
	local dcgm='#Entity   POWER     GPUTL\nID         W\nGPU 0     350.5     97\n'
	same "$(imported "\e[1;32m${dcgm// /\\xc2\\xa0}\e[m\e[K" --interval 1s)" "$(imported "$dcgm" --interval 1s)"
	contains "$(readings input --interval 1s)" 'gpu0.power,W,350.5'
	imported "$(printf '%s\\n' '2.50 msec task-clock' '2.0 seconds time elapsed' |
		sed 's/ /\\xc2\\xa0/g')" --from perf-stat
	same "$(figure total task-clock)" 0.0025
	quiet
	# Without the code that moves the cursor, this would be 12.
	same "$(imported 't,v\n0,5\n1,1\e[5C2\n2,\e[31m7\e[0m\n')" '1,0,v,,5 1,1,v,, 1,2,v,,7'
}

@test "full-width digits are digits, and other scripts keep their punctuation" {
	same "$(imported 'time （ms）,v,state\n０,１００．５,待機（１）\n５００,－２,ｏｎ\n')" \
		'1,0,state,,待機（１） 1,0.5,state,,on 1,0,v,,100.5 1,0.5,v,,-2'
}

@test "perf's units of time may be spelled in any way" {
	local unit
	for unit in msec MSEC msec. ms; do
		same "$(imported "1.000000001,34.75,$unit,task-clock,34754127,100.00,,\n")" '1,1.000000001,task-clock,s,0.03475'
		same "$(imported "1.000000001 34.75 $unit task-clock\n")" '1,1.000000001,task-clock,s,0.03475'
	done
}

@test "a spreadsheet's row of totals is not a run" {
	imported 'variant,workload,wall\nold,a,1\nTotal,a,2\nTotal,,3\n'
	same "$(gpudump --info log.gpr | grep -o 'result wall: [0-9]*' | xargs)" 'result wall: 1 result wall: 2'
	said 'line 4: it holds the totals'
}

@test "a table of kernels may have a row of units, units in its cells, and totals" {
	local traces=$ROOT/tests/fixtures/traces
	sed '1a %,-,-,-,-,-,-,-,' "$traces/nsys-summary.csv" >units.csv
	sed 's/,0.004,/,0.004 MB,/' "$traces/nsys-trace.csv" >cells.csv
	sed '$a Total,,,,,2,14,,,0,18.0,,' "$traces/ncu-raw.csv" >totals.csv
	gpudump -K units.csv >launches
	same "$(cat launches)" "$(gpudump -K "$traces/nsys-summary.csv")"
	same "$(gpudump -K cells.csv | cells bytes | head -n 1)" 4000
	gpudump -K totals.csv >launches
	same "$(cat launches)" "$(gpudump -K "$traces/ncu-raw.csv")"
}

@test "tegrastats takes the date that a logger put in front" {
	imported "$(printf '[2025-03-14 10:00:%s] RAM 6/39MB (lfb 6x4MB) VDD_IN 4000/3900\\n' 00 20 40)"
	same "$(figure total VDD_IN)" 160
	quiet
}

@test "sentinels and false wraps are missing in any monitor's file" {
	local heading value
	while read -r value heading; do
		imported "t,$heading\n0,50\n1,$value\n2,50\n"
		same "$heading $(gpusummary log.gpr | cells mean)" "$heading 50"
		said "line 3: $value cannot be a reading"
	done <<-'END'
		65535 power [W]
		65535 fan_speed
		4294967.295 gpu_power
		-1 gpu_util
		-1 GPU Utilization [%]
		262143 cpu_power [W]
	END
	imported 't,memory [MiB],power [W]\n0,65535,-1\n'
	quiet
	imported 't,bytes\n0,1000\n1,4294967295\n2,1200\n' --counter bytes
	same "$(figure total bytes)" 200
	imported 'Busy%\tPkgWatt\n50\t20\n50\t52428.8\n50\t20\n' --interval 5s
	same "$(figure mean PkgWatt)" 20
	imported "$(printf '%s.000000000,%s,Joules,power/energy-pkg/,1000000000,100.00,,\\n' 1 20.00 2 4294967296.00 3 20.00)"
	same "$(figure total power/energy-pkg/)" 40
	imported "$(printf '%s.000000000,%s,,cycles,500000000,50.00,,\\n' 1 7 2 18446744073709550000 3 7)"
	same "$(figure total cycles)" 14
}

@test "padding is no part of a name, but NULs after a digit may hide more of it" {
	same "$(imported 't,state,v\n0,on\0\0,1\n1,off,2\0\0\n2,on,3\n')" \
		'1,0,state,,on 1,1,state,,off 1,2,state,,on 1,0,v,,1 1,1,v,, 1,2,v,,3'
	printf '%s' '{"results": [{"command": " a ", "times": [1]}, {"command": "a\u0000", "times": [2]}]}' >padded.json
	same "$(gpusummary padded.json | cells variant | xargs)" 'a a#2'
}

@test "what is nearly a format that is read is refused with the cure" {
	refused 'hyperfine --export-json' 'command,mean,stddev,median,user,system,min,max\na,1,0,1,0,0,1,1\n'
	refused '--benchmark_out' 'name,iterations,real_time,cpu_time,time_unit\n"a",9,1.5,1.5,ns\n'
	refused 'perf script' '# Overhead  Command  Shared Object  Symbol\n 60.00%  a  a  [.] f\n'
	refused 'a column named variant' 'build,round,wall\nold,1,2\nnew,1,3\n'
	refused 'lacks a column of these: Name' "$(cut -d, -f1-8 "$ROOT/tests/fixtures/traces/nsys-summary.csv")"
}
