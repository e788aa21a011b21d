#!/usr/bin/env bats
load common

@test "each limit of the manual is met, and refused by name past it" {
	"${PYTHON:-python3}" -IS "$ROOT/tests/faults/limits.py"
}
