# Every tool reads any input through gzip.
load common

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	awk 'BEGIN { print "time,v"; for (i = 0; i < 30000; i++) print i "," i * i % 1009 }' >table.csv
	gpuimport -o log.gpr table.csv
}

@test "logs and text read the same through gzip, from files and pipes" {
	gzip -k table.csv log.gpr
	for command in gpudump 'gpuresample -s 1000s' 'gpusummary --format csv'; do
		$command log.gpr >expected
		for file in table.csv.gz log.gpr.gz; do
			$command $file | cmp - expected
			gzip -dc $file | gzip | $command | cmp - expected
		done
	done
	same "$(gpuimport table.csv.gz | gpudump | tail -n 1)" "1,29999,v,,$((29999 * 29999 % 1009))"
	run -1 gpuimport -o again.gpr log.gpr.gz
	contains "$output" 'is a log already'
}

@test "gzip files that were joined read as their contents joined" {
	{ gzip </dev/null && gzip <log.gpr && gzip <log.gpr && cat log.gpr; } >joined
	same "$(gpudump joined | tail -n 1)" "3,29999,v,,$((29999 * 29999 % 1009))"
	same "$({ head -n 2 table.csv | gzip && tail -n +3 table.csv | gzip; } | gpudump | wc -l)" 30001
}

@test "gzip data that is cut or damaged gives what can be read, with a warning and exit 3" {
	gzip <table.csv | head -c 60000 >cut.gz
	run -3 --separate-stderr gpudump cut.gz
	# shellcheck disable=SC2154 # run sets it
	contains "$stderr" 'cut.gz: it is cut short in its gzip data'
	between "${#lines[@]}" 10000 29000
	for file in table.csv log.gpr; do
		{ gzip <$file | head -c -8 && printf 12345678; } >wrong.gz
		run -3 --separate-stderr gpudump wrong.gz
		contains "$stderr" 'damaged gzip data'
	done
}

@test "gzip data on a live pipe is read as it comes" {
	mkfifo pipe
	gpudump <pipe >out &
	exec 7>pipe
	head -n 100 table.csv | gzip >&7
	wait_until grep -q '^1,90,v' out
	exec 7>&-
	wait $!
}
