#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2013 # an inner shell expands them; page names are words
load common
load desktop

teardown() {
	stop_desktop
}

@test "each tool's --help fits a screen, and names the options that its man page does" {
	for tool in "$BUILD"/bin/*; do
		run -0 "$tool" --version
		same "${output%% *}" "${tool##*/}"
		run -0 "$tool" --help
		contains "$output" "Examples:"
		between "$(wc -l <<<"$output")" 5 50
		between "$(wc -L <<<"$output")" 5 100
		# In both, the lines that introduce options.
		same "$(grep -E '^ {2,6}-' <<<"$output" | sed -E 's/^ +//; s/  .*//' | grep -oE -- '(^| )--?[A-Za-z][a-z-]*' | tr -d ' ' | sort -u)" \
			"$(sed -n '/^# OPTIONS/,$p' "$ROOT/man/${tool##*/}.1.scd" | grep -B1 -E '^\*-' | grep -E '^\*-[^*]*\*([,;]| [_*[]|$)' |
				grep -oE -- '\*--?[A-Za-z][a-z-]*\*' | tr -d '*' | sort -u)"
	done
}

@test "every man page that is cited exists" {
	for page in $(grep -ohE '\*(lib)?gpu[a-z-]*\*\([0-9]\)' "$ROOT"/man/*.scd | tr -d '*)' | tr '(' . | sort -u); do
		[[ -s $BUILD/man/$page ]] || { echo "no $page" && false; }
	done
}

@test "the examples of the README and gpurec(7) run" {
	[[ -z $SANITIZE ]] || skip "programs built without the sanitizer cannot load its library"
	sed "s|@LIBDIR@|$BUILD/lib|; s|@INCLUDEDIR@|$BUILD/include|; s|@VERSION@|1|" "$ROOT/record/lib/gpurec.pc.in" >gpurec.pc
	mkdir data
	ln -s "$ROOT/replay/drive/terminal.keys" "$ROOT"/man/*.{json.gz,gpr} data
	start_desktop
	PKG_CONFIG_PATH=$PWD LD_LIBRARY_PATH=$BUILD/lib PYTHONPATH=$BUILD/python \
		run -0 python3 "$ROOT/tests/release/examples.py" "$PWD/data" "$ROOT/README.md" "$ROOT/man/gpurec.7.scd"
	between "$(grep -c '^ran: ' <<<"$output")" 12 100
}

@test "bash completes options, and the words that they take" {
	completions() {
		bash -O extglob -c 'source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
			_gpurec "$1" "${@: -1}" "${@: -2:1}"; echo "${COMPREPLY[*]}"' "$ROOT/common/cli/completion.bash" "$@"
	}
	same "$(completions gpuresample --a)" "--align --average"
	same "$(completions gpuresample -m m)" "mean min max"
	same "$(completions gpusummary --format '')" "table csv json"
	contains "$(completions gpurec -- gpuresa)" gpuresample
}
