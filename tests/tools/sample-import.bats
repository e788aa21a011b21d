#!/usr/bin/env bats
# shellcheck disable=SC2154 # run sets stderr
load common

fold() {
	gpudump --format folded "$@"
}

@test "sample lines are found among other output, with their tags and weights" {
	cat >app.log <<-'END'
		starting [1/2] with pc=0x1 unset
		[Mesh] pc=0x4011d0 lod=3 stage=mesh weight=2
		12:00:01 [rank 0] [Any Tag] file="a b.obj" pc=4011D8
		[Mesh] pc=0x4011d0 weight=-1
		[Mesh] pc=0x4011d0 lod=[Mesh] pc=0x4011d8 lod=2
		[Mesh] pc=0x4011d0 lod=3 oops weight=5
		[Mesh] pc=(nil)
		done
	END
	run -0 --separate-stderr gpudump --samples app.log
	same "$output" 'run,variant,time_s,address,weight,function,file,line,module,lod,stage,tag.file
1,,0,0x4011d0,2,,,,,3,mesh,
1,,0,0x4011d8,1,,,,,,,a b.obj'
	contains "$stderr" 'skipped 4 lines; the first is line 4: its weight'
}

@test "folded stacks: spaces in names, fractions, repeats, and what is not one" {
	printf '# note\r\nmain;f(int, char) 1.5\r\n\r\nmain;f(int, char)\t2.\r\nmain;g_[i] 3\r\nmain;h\r\n' >a.txt
	run -0 --separate-stderr fold a.txt
	same "$output" $'main;f(int, char) 3.5\nmain;g 3'
	contains "$stderr" 'line 6: it is not a stack'
	same "$(printf 'f 3\ng 4\n' | fold)" $'f 3\ng 4'
	run -1 fold <(printf 'a;b 1 2\na;c 3 4\n')
	contains "$output" 'two weights'
	run -1 fold <(printf 'f;%.0s' {1..8192} && echo 'f 1')
	contains "$output" 'limit of 8192 frames'
}

@test "perf script: one sample of period 900 and two of 50 are 90% and 10%, whatever the fields" {
	local layout
	while IFS= read -r layout; do
		echo "$layout"
		# shellcheck disable=SC2059 # the layout is the format
		printf "$layout" 900 4011d0 f 50 401200 g 50 401208 g >perf.txt
		same "$(gpudump --samples perf.txt | cut -d , -f 5,6 | xargs)" 'weight,function 900,f 50,g 50,g'
	done <<-'END'
		             app  4321 [002]  17.000001: %10s cycles:u:  %16s %s+0x10 (/bin/app)\n
		Web Content 2 4321/4322  17.000000001: %10s cpu/event=0x3c,umask=0/: \n\t%16s %s (/a (b)/app (deleted))\n\t          400000 main (/bin/app)\n\n
		              dd %10s  %16s %s\n
		tmux: server  4321 %10s cycles: \n\t%16s %s (inlined)\n  app.c:12\n\t          400000 main (/bin/app)\n\n
		%10s \n\t%16s %s\n\n
		 4321 %10s  %16s %s\n
		app 4321 17.5: %s cycles:\n    %s %s (/bin/app)\n\n
		app  4321 U      17.5: %10s page-faults:      7f0000001000 %16s %s (/bin/app)\n
	END
	same "$(gpusymdiff perf.txt perf.txt | cells base_share_pct | xargs)" '90 10'
}

@test "perf script: a thread is no period, and records and warnings are no samples" {
	same "$(printf 'app 43210 \n\t          4011d0 f\n\n' | fold)" 'app;f 1'
	cat >perf.txt <<-'END'
		Warning:
		app 7 1.0: PERF_RECORD_MMAP2 7/7: [0x400000(0x1000) @ 0 fe:00 1 0]: r-xp /bin/app
		app 7 1.5: cycles:
		  ffffffff81000000 [unknown] ([kernel.kallsyms])
		Failed to open /lib/x.so, continuing without symbols
		  4011d0 std::function<int (int)>::operator() (/bin/app)

		app 7 1.6: PERF_RECORD_LOST lost 12
	END
	same "$(fold perf.txt)" 'app;std::function<int (int)>::operator();[kernel.kallsyms] 1'
	contains "$(gpudump --info perf.txt)" 'lost samples: 12'
}

@test "a table of padded numbers is not perf script" {
	run -1 gpudump --samples <(printf '     0.701942274          458020557      cycles:u   (33.03%%)\n')
	contains "$output" 'no samples in it'
}

@test "events are never added together" {
	printf 'app 7 1.%s: %s: 4011d0 f (/bin/app)\n' 1 '900 cycles:u' 2 '5 instructions:u' 3 '100 cycles:u' >perf.txt
	run -0 --separate-stderr fold perf.txt
	same "$output" 'app;f 1000'
	contains "$stderr" 'leaving out those of instructions:u'
	gpuimport -e instructions -o second.gpr perf.txt
	same "$(fold second.gpr)" 'app;f 5'
	run -1 gpuimport -e misses -o none.gpr perf.txt
	contains "$output" 'there are: cycles:u, instructions:u'

	gpuimport perf.txt | cat - second.gpr >both.gpr
	same "$(fold -e instructions both.gpr)" 'app;f 5'
	same "$(gpudump --samples both.gpr | cells event | xargs)" 'cycles:u cycles:u instructions:u'
}

# Each stack's depth and weight: other tools spell frames in ways of their own.
shape() {
	awk '{ print gsub(/;/, ""), $NF }' | sort
}

@test "real files of perf script fold to the weights that other tools found" {
	needs_data
	local expected
	for expected in "$DATA"/perf-script/*.folded; do
		same "$(fold "${expected%.expected*}.txt" | shape)" "$(shape <"$expected")"
	done
	for file in "$DATA"/perf-script/speedscope*.txt; do
		same "$(gpudump --samples "$file" | cells weight | sum)" \
			"$(awk '$NF == "cpu-clock:" { print $(NF - 1) }' "$file" | sum)"
	done
}

@test "real folded files are read whole" {
	needs_data
	for file in "$DATA"/folded/*; do
		near "$(fold "$file" | awk '{ print $NF }' | sum)" "$(tr -d '\0\r' <"$file" | awk '{ print $NF }' | sum)"
	done
}
