#!/usr/bin/env bats
# Run by `make test-previous`, with OLD_BUILD set to the build folder of an earlier release.
# shellcheck disable=SC2154 # run sets stderr
load ../tools/common

# old TOOL ARGUMENT...: that release's tool, which also finds that release's other tools.
old() {
	PATH=$OLD_BUILD/bin:$PATH "$OLD_BUILD/bin/$1" "${@:2}"
}

# same_columns TOOL ARGUMENT...: today's CSV starts with the same columns as the old, cell for cell.
same_columns() {
	old "$@" >old.csv
	"$@" >new.csv
	python3 -IS - <<-'END'
		import csv
		old, new = (list(csv.reader(open(name))) for name in ("old.csv", "new.csv"))
		assert len(old) == len(new) > 1, (len(old), len(new))
		for before, now in zip(old, new):
		    for column, a, b in zip(old[0], before, now + [None] * len(before)):
		        assert a == b or column == "note", (column, before, now)
	END
}

read_alike() {
	same_columns gpudump "$1"
	same_columns gpudump --labels "$1"
	same_columns gpusummary "$1"
	same_columns gpuresample -s 20ms "$1"
}

@test "today's tools read what the old ones record and import" {
	old gpurec -I 10ms -o run.gpr -- sh -c 'gpumark load; gpumark --count tokens=5; sleep 0.1; gpumark train; sleep 0.1'
	read_alike run.gpr
	printf '#MP:L:1700000000000000:load\n#MP:M:watts:1700000000000000:1\n#MP:M:watts:1700000001000000:3\n' |
		old gpuimport >imported.gpr
	read_alike imported.gpr
	old gpubench -r 6 -o bench.gpr 'gpumark a' 'sh -c "gpumark a; sleep 0.02"'
	same_columns gpucompare bench.gpr
}

@test "the old tools read today's recordings, with levels and rotation" {
	gpurec -I 10ms -o run.gpr -- sh -c 'gpumark load; gpumark --level loss=2; sleep 0.1; gpumark --level loss=1; gpumark train'
	read_alike run.gpr
	gpurec -I 10ms --rotate 1s -o 'part-%t.gpr' -- sh -c 'gpumark load; sleep 1.2'
	for part in part-*.gpr; do read_alike "$part"; done
	gpubench -r 6 -o bench.gpr 'gpumark a' 'sh -c "gpumark a; sleep 0.02"'
	same_columns gpucompare bench.gpr
}

@test "the old tools read all but the launches of today's kept logs, and dropping those is noticed" {
	for log in "$ROOT"/tests/compat/added/*.gpr; do
		same_columns gpudump --labels "$log"
		same "$(old gpudump "$log")" "$(gpudump "$log")"
	done
	old gpureplay --start 1ms -o copy.gpr "$ROOT/tests/compat/added/launches.gpr"
	run --separate-stderr gpusummary -K copy.gpr
	((status != 0))
	contains "$stderr" launches
}

@test "programs built on the old library work, whether they hold it or load today's" {
	local app=$ROOT/tests/release/app.c
	cc -I"$OLD_BUILD/include" "$app" "$OLD_BUILD/lib/libgpurec.a" -pthread -o static
	cc -I"$OLD_BUILD/include" "$app" -L"$OLD_BUILD/lib" -lgpurec -o shared
	for program in './static 1k' "env LD_LIBRARY_PATH=$BUILD/lib ./shared 1k" "env LD_LIBRARY_PATH=$OLD_BUILD/lib ./shared 1k"; do
		same "$(gpurec -e mem.used -- sh -c "$program" | gpudump --labels | cells name | xargs)" "fill sort"
	done
	same "$(gpurec -e mem.used -- "$OLD_BUILD/bin/gpumark" --count n=7 | gpusummary | cells total stream=n)" 7
	same "$(PYTHONPATH=$OLD_BUILD/python gpurec -e mem.used -- python3 -Bc 'import gpurec; gpurec.phase("p")' |
		gpudump --labels | cells name)" p
}

@test "every old option, and every name in the Python module, is still there" {
	local tool list='import gpurec; print(*(name for name in gpurec.__all__ + ["range"] if hasattr(gpurec, name)), sep="\n")'
	options() { grep -oE '^ +(-[A-Za-z], )?--[a-z-]+' | tr -s ' ,' '\n' | sort -u; }
	for tool in "$OLD_BUILD"/bin/*; do
		contains "$("$tool" --help | options)" --help
		same "$(comm -23 <("$tool" --help | options) <("${tool##*/}" --help | options))" ""
	done
	same "$(comm -23 <(PYTHONPATH=$OLD_BUILD/python python3 -Bc "$list" | sort) \
		<(PYTHONPATH=$BUILD/python python3 -Bc "$list" | sort))" ""
}
