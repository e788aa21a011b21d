#!/usr/bin/env bats
# Seeded random runs, with every kind of stream, gaps, missing values and repeated stamps.
load common

holds() {
	"${PYTHON:-python3}" -IS "$ROOT/tests/faults/properties.py" "$1"
}

@test "import then dump is lossless" {
	holds lossless
}

@test "each phase and range has the model's figures, and the phases add up to the run" {
	holds phases
}

@test "each cell has the model's figure" {
	holds cells
}

@test "total cells add up at any step" {
	holds sums
}

@test "slices by time and by phase have the totals of their part of the whole" {
	holds slices
}

@test "a cat of logs equals the logs in turn" {
	holds cat
}

@test "a live pipe, and a repack of it, give the figures of a file" {
	holds pipe
}

@test "a counter whose stamps are coarser than its readings keeps its rate" {
	log_of 'run; stream e counter unit=J; 0 e 0; 0 e 50; 1 e 100; 1 e 150; 2 e 200; end 2' >a.gpr
	same "$(gpusummary a.gpr | cut -d, -f11-16 | tail -n 1)" 100,100,100,100,100,200
	same "$(gpuresample -m hold a.gpr | cells e | xargs)" '100 100'
}

@test "a file that was recorded live names the time before its first label" {
	log_of 'run; stream a level; 0 a 1; 1 a 1; 2 a 1; flush 2; 3 phase x; 4 a 1; end 4' >a.gpr
	same "$(gpuresample a.gpr | cells phase | xargs)" '(start) (start) (start) x'
}

@test "a reset, a step back or a zero anywhere in a counter costs only the intervals that it touches" {
	"${PYTHON:-python3}" -IS "$ROOT/tests/faults/false_readings.py"
}

@test "a slice does not count the jump back from a zero that came before it" {
	log_of 'run; stream e counter; 0 e 1000; 1 e 1010; 2 e 0; 3 e 1030; 4 e 1040; end' >a.gpr
	same "$(gpureplay --start 1.5s a.gpr | gpusummary | cells total stream=e)" 10
}
