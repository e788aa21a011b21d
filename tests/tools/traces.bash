# What the tests of kernel traces share.

export TRACES=$FIXTURES/traces

# launches FILE: the rows of gpudump -K, from time_s to bytes. The log is left in log.gpr, the
# messages in messages, and gpuimport's exit status in status.
launches() {
	local code=0
	gpuimport "$1" >log.gpr 2>messages || code=$?
	echo $code >status
	gpudump -K log.gpr 2>/dev/null | sed '1d; s/^1,//; s/,[0-9]*$//'
}

# kernels FILE: only the names.
kernels() {
	launches "$1" >/dev/null
	gpudump -K log.gpr 2>/dev/null | cells kernel | paste -sd '|'
}

# totals FILE: the rows of gpusummary -K, as "kind,kernel,launches,total_s,min_s,p50_s,max_s".
totals() {
	launches "$1" >/dev/null
	gpusummary -K --format csv log.gpr 2>/dev/null >totals.csv
	sqlite3 -separator , :memory: '.import --csv totals.csv totals' \
		'SELECT kind, kernel, launches, total_s, min_s, p50_s, max_s FROM totals'
}

# exited STATUS
exited() {
	same "$(cat status)" "$1"
}
