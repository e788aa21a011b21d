# Logs and programs made with an earlier release must work with this one: see tests/compat/README.md.
load common
load perf

COMPAT=$ROOT/tests/compat
KEPT=$COMPAT/format1
ADDED=$COMPAT/added

check() {
	"${PYTHON:-python3}" -BES "$COMPAT/check.py" "$@"
}

check_kept() {
	check "$@" || {
		echo "The logs in tests/compat/format1 stand for those that users have kept. NEVER regenerate"
		echo "them or their .expected files: fix the code. See tests/compat/README.md."
		false
	}
}

@test "gpudump gives what it always gave for the kept logs" {
	check_kept kept "$KEPT"/*.gpr "$ADDED"/*.gpr
}

@test "the kept logs use every part of the format, and every record type that the code knows" {
	check_kept coverage "$KEPT"/*.gpr "$ADDED"/*.gpr
	same "$(check types "$KEPT"/{readings,labels,samples}.gpr "$ADDED"/*.gpr)" \
		"$(sed -n 's/^\tRECORD_[A-Z_]* = \([0-9]*\),.*/\1/p' "$ROOT/common/log/record.h" | sort -n)"
}

@test "the second reader finds in the kept logs what their scripts say, and what gpudump finds" {
	for name in readings labels samples future; do
		check_kept script "$KEPT/$name.script" "$KEPT/$name.gpr"
	done
	check_kept script "$ADDED"/launches.{script,gpr}
	check_kept script "$ADDED"/extent.{script,gpr}
	check_kept agree "$KEPT"/*.gpr "$ADDED"/*.gpr
}

@test "the second reader prints a log as lines, and exits as the tools do" {
	run -3 "${PYTHON:-python3}" -IS "$COMPAT/second_reader.py" "$KEPT/damaged.gpr"
	contains "$output" '3000000000 reading stream="energy" values=[60] missing=null estimated=false after_loss=true'
}

@test "a copy of a kept log has all that gpudump does not show: flags, clocks, stacks and threads" {
	for name in readings labels samples future gpurec gpubench; do
		gpureplay "$KEPT/$name.gpr" >"$name.gpr" || [ "$name $?" = 'future 3' ]
		check_kept same "$KEPT/$name.gpr" "$name.gpr"
	done
	for kept in "$ADDED"/*.gpr; do
		gpureplay "$kept" >copy.gpr
		check_kept same "$kept" copy.gpr
	done
}

@test "today's writer still writes format 1" {
	for name in readings labels samples damaged; do
		makelog <"$KEPT/$name.script" >"$name.gpr"
		check script "$KEPT/$name.script" "$name.gpr"
	done
	makelog <"$ADDED/launches.script" >launches.gpr
	check script "$ADDED/launches.script" launches.gpr
	# More rows than a block holds, with steps of every size.
	awk 'BEGIN {
		srand(1); print "run 1 1\nstream a level\nstream b counter"
		for (i = 0; i < 8300; i++) printf "%.3f a %.2f\n", i / 1000, (rand() - 0.5) * 10 ^ (i % 9)
		for (i = 0; i < 500; i++) printf "%.6f b %d\n", i / 100 + rand() / 1000, n += rand() < 0.9 ? 64 : 4096
		print "end"
	}' >long.script
	makelog <long.script >long.gpr
	check script long.script long.gpr
	check agree ./*.gpr
}

@test "the readers agree on what is left, whichever frame is damaged" {
	makelog <"$KEPT/damaged.script" >whole.gpr
	check damage whole.gpr
	check damage "$ADDED/launches.gpr"
}

@test "the readers agree on new recordings" {
	needs_perf
	"$COMPAT/record-real" .
	check agree gpurec.gpr gpubench.gpr
}

@test "a frame of an unknown type is skipped wherever it stands" {
	run -0 gpudump --labels "$KEPT/future.gpr" "$KEPT/future.gpr"
	same "$output" "$(rows run,time_s,kind,name,track 1,0.5,phase,work,7 2,0.5,phase,work,7)"
}

@test "the libraries offer the recorded symbols, at their versions, and no others" {
	[[ -z ${SANITIZE:-} ]] || skip "the sanitizer adds symbols of its own"
	export LC_ALL=C
	echo "Programs link to these: a line of tests/compat/libgpurec.symbols may be added, but NEVER removed."
	same "$(grep -v '^gpurec_' "$COMPAT/libgpurec.symbols")" ''
	same "$(nm -D --defined-only "$BUILD/lib/libgpurec.so" | awk '$2 != "A" { sub("@@", "@"); print $3 }' | sort)" \
		"$(sort "$COMPAT/libgpurec.symbols")"
	# The compiler's own helpers (__*) must stay global in the archive.
	same "$(nm -g --defined-only "$BUILD/lib/libgpurec.a" | awk 'NF == 3 && $3 !~ /^__/ { print $3 }' | sort)" \
		"$(sed 's/@.*//' "$COMPAT/libgpurec.symbols" | sort -u)"
}
