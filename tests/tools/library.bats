# libgpurec and its Python module, as a user's program meets them.
load common
load perf

needs_plain_build() {
	[[ -z ${SANITIZE:-} ]] || skip "a program without the sanitizer cannot use this library"
	export PYTHONPATH=$BUILD/python PYTHONDONTWRITEBYTECODE=1
}

@test "both libraries offer only gpurec_*, need only libc, and link from C++" {
	needs_plain_build
	same "$(nm -g --defined-only "$BUILD/lib/libgpurec.a" | grep ' [A-Z] ' | grep -vE ' (gpurec_|__)')" ''
	same "$(nm -D --defined-only "$BUILD/lib/libgpurec.so" | grep -vi ' gpurec_')" ''
	same "$(readelf -d "$BUILD/lib/libgpurec.so" | grep -E 'NEEDED|SONAME' | grep -o '\[lib.*\]' | xargs)" \
		'[libc.so.6] [libgpurec.so.1]'
	cat >user.cc <<-'END'
		#include <gpurec.h>
		extern "C" int error_set() { return 0; }
		int main() { gpurec_phase("c++"); return gpurec_counters_open("bad", 0) || error_set(); }
	END
	for library in "$BUILD/lib/libgpurec.a" -lgpurec; do
		c++ -std=c++98 -Wall -Wextra -pedantic -Werror -I"$BUILD/include" user.cc -L"$BUILD/lib" "$library"
		LD_LIBRARY_PATH=$BUILD/lib gpurec -e mem.used -- ./a.out >log
		same "$(gpudump --labels log | cells name)" c++
	done
}

@test "counters enable, disable, reset, and follow threads only if asked" {
	needs_perf
	labeler counting 1000 >counts
	while IFS=, read -r what status least most; do
		between "$(cells faults "what=$what" "status=$status" full=1 <counts)" "$least" "$most"
	done <<-'END'
		running,0,1000,1020
		disabled,0,2000,2040
		reset,0,0,0
		no room,-1,0,0
		thread,0,1000,1500
		inherit,0,5000,6500
	END
}

@test "a short phase in Python, started by subprocess, gets its own page faults" {
	needs_plain_build
	needs_perf
	gpurec -I 100ms -e page-faults -- python3 -c 'import subprocess, sys; subprocess.run(sys.argv[1:], check=True)' \
		python3 "$ROOT/tests/tools/library.py" label >log
	between "$(total log touch "page-faults$U")" 1000 1030
	same "$(total log '(all)' tokens) $(total log '(all)' accuracy)" '4 0.93'
	same "$(gpudump -e loss log | cells value | paste -sd ,)" 2.5,
	same "$(gpudump --labels log | cut -d, -f3,4 | tail -n +4 | xargs)" "$(
		for name in block function coroutine generator; do
			echo "begin,$name phase,in-$name end,$name"
		done | xargs
	)"
	python3 "$ROOT/tests/tools/library.py" label
}

@test "Python counts in process" {
	needs_plain_build
	needs_perf
	python3 "$ROOT/tests/tools/library.py" count
}

@test "the Python module finds the library of its own prefix" {
	needs_plain_build
	install -D -t prefix/lib/python3/dist-packages/gpurec "$BUILD"/python/gpurec/*.py
	cp "$BUILD/lib/libgpurec.so.1" prefix/lib
	PYTHONPATH=prefix/lib/python3/dist-packages run -0 python3 -c 'import gpurec; print(open("/proc/self/maps").read())'
	contains "$output" prefix/lib/libgpurec.so.1
}

# The module must find its own tools, which are not on this PATH.
python_results() {
	needs_plain_build
	PATH=${PATH//"$BUILD/bin"/} TMPDIR=$PWD python3 "$ROOT/tests/tools/python_results.py" "$1"
}

@test "Python records one block after another, each with its own labels and its children's" {
	python_results blocks
}

@test "Python's recording has the block's CPU time and threads, and not the recorder's" {
	python_results own_use
}

@test "an exception leaves a whole log and no process, and a tool's failure raises with its message" {
	python_results failures
}

@test "Python gives the tools' rows, with their columns, gates and warnings" {
	python_results rows
}
