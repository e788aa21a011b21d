#!/usr/bin/env bats
# shellcheck disable=SC2154 # run sets stderr
load common
load symbols

setup_file() {
	export APP=$BATS_FILE_TMPDIR/gcc/app
	build_c "${APP%/*}" gcc -g
}

# The lines are those of the marks in main.c and marks.h.
EXPECTED='inner,main.c,8,outer
middle,main.c,14,outer
outer,main.c,20,outer
from_header,marks.h,8,outer
scale,main.c,27,scale'

all_places() {
	places "$1" inner middle outer header scale
}

@test "inlined functions, files and lines, from each compiler and kind of DWARF" {
	same "$(all_places "$APP")" "$EXPECTED"
	local flags
	for flags in 'gcc -gdwarf-4 -gz -no-pie' 'gcc -g -flto' 'gcc -g -gsplit-dwarf' 'clang -gdwarf-5' \
		'clang -gdwarf-4 -ffunction-sections -Wl,--gc-sections'; do
		echo "$flags"
		# shellcheck disable=SC2086 # several words
		build_c build $flags
		same "$(all_places build/app)" "$EXPECTED"
		same "$(symbol build/app 'helper.*' | gpusymbolize --obj build/app --addresses - | cells file | sort)" \
			$'a/util.c\nb/util.c'
	done
}

@test "C++ names are qualified, and tell templates, overloads and lambdas apart" {
	local compiler
	for compiler in g++ clang++; do
		$compiler -std=c++17 -O2 -g -o app "$SOURCES/names.cc"
		for mark in narrow wide method int double hidden first second; do at app $mark; done |
			gpusymbolize --obj app --addresses - | cells function >names
		same "$(head -n 6 names)" 'hot<unsigned int>(unsigned int)
hot<unsigned long>(unsigned long)
geo::Mesh::area(int) const
geo::clamp(int)
geo::clamp(double const*)
geo::(anonymous namespace)::hidden(geo::Mesh const&)'
		same "$(tail -n 2 names | sort -u | grep -c '^main::.*::operator()(int)')" 2
	done
}

@test "Rust's names lose their hash and keep their generic arguments" {
	rustc --version >/dev/null 2>&1 || skip "no Rust compiler"
	rustc -g -o app "$SOURCES/generic.rs"
	symbol app '.*generic.*3hot.*' | gpusymbolize --obj app --addresses - >out.csv
	same "$(cells enclosing <out.csv | sed 's/::</</' | sort)" $'generic::hot<u32>\ngeneric::hot<u64>'
}

@test "a stripped binary is named by its debug file, then by its symbols, and else is reported" {
	objcopy --only-keep-debug --compress-debug-sections "$APP" app.dbg
	objcopy --strip-all --add-gnu-debuglink=app.dbg "$APP" stripped
	same "$(LOOK_IN=stripped all_places "$APP")" "$EXPECTED"

	local id
	id=$(readelf -n "$APP" | awk '/Build ID/ { print $3 }')
	mkdir -p "debug/.build-id/${id:0:2}"
	mv app.dbg "debug/.build-id/${id:0:2}/${id:2}.debug"
	same "$(gpusymbolize --obj stripped --debug-dir debug --addresses marks | cells function | head -n 1)" inner

	# The debug file of another build is not believed.
	build_c other gcc -g -fno-inline -DOTHER -fPIC -fstack-protector-all
	objcopy --only-keep-debug other/app app.dbg
	run -0 --separate-stderr gpusymbolize --obj stripped --addresses marks
	same "$(cells function <<<"$output" | tr -d '\n')" ''
	contains "$stderr" '5 of 5 addresses are unresolved: stripped is stripped'

	objcopy --strip-debug --keep-file-symbols "$APP" symbols
	same "$(LOOK_IN=symbols places "$APP" inner scale)" $'outer,,,outer\nscale,,,scale'
	same "$(symbol "$APP" helper | gpusymbolize --obj symbols --addresses - | cells file)" $'util.c\nutil.c#2'
}

@test "a log keeps its names after the binary is gone" {
	cp "$APP" app
	echo "[S] pc=$(at app inner) lod=3 weight=2.5" >app.log
	gpusymbolize --obj app -o named.gpr app.log
	rm app
	same "$(gpusymbolize named.gpr | gpudump --samples | cut -d , -f 5-)" \
		$'weight,function,file,line,module,lod\n2.5,inner,main.c,8,app,3'
	same "$(gpudump --format folded named.gpr)" 'outer;middle;inner 2.5'
}

@test "a recorded address is rebased, and a return address belongs to its call" {
	cp "$APP" app
	write-samples app "$(at app inner)" >leaf.gpr
	same "$(gpusymbolize leaf.gpr | gpudump --format folded)" 'outer;middle;inner 1'
	write-samples app "$(at app scale)" $(($(at app inner) + 1)) $(($(at app main) + 1)) >stack.gpr
	same "$(gpusymbolize stack.gpr | gpudump --format folded)" 'main;outer;middle;inner;scale 1'

	objcopy --only-keep-debug app app.dbg
	rm app
	same "$(gpusymbolize --obj app.dbg leaf.gpr | gpudump --format folded)" 'outer;middle;inner 1'
	run -3 gpusymbolize -o out.gpr leaf.gpr
	contains "$output" '100% of the weight is unresolved: cannot read'
}

@test "gpudump has recorded samples named, and shows their addresses if it cannot" {
	cp "$APP" app
	write-samples app "$(at app inner)" >app.gpr
	same "$(gpudump --samples app.gpr | cells function)" inner
	same "$(cat app.gpr app.gpr | gpudump --format folded)" 'outer;middle;inner 2'
	build_c . gcc -g -fstack-protector-all
	run -0 --separate-stderr gpudump --samples app.gpr
	same "$(cut -d , -f 5,6 <<<"$output")" $'weight,function\n1,'
	contains "$stderr" 'app does not match the recording'
}

@test "a binary rebuilt since the recording is refused, with or without a build id" {
	local id
	for id in sha1 none; do
		build_c . gcc -g -Wl,--build-id=$id
		write-samples app "$(at app inner)" >app.gpr
		mv app recorded
		build_c . gcc -g -Wl,--build-id=$id -fstack-protector-all
		run -1 gpusymbolize -o out.gpr app.gpr
		contains "$output" 'app does not match the recording'
		run -1 gpusymbolize --obj app -o out.gpr app.gpr
		contains "$output" 'app does not match the recording'
		same "$(gpusymbolize --obj recorded app.gpr | gpudump --samples | cells function)" inner
	done
}

@test "bad input names its cause" {
	echo '[S] pc=0x55d0c0a01139' >pie.log
	run -1 gpusymbolize --obj "$APP" -o out.gpr pie.log
	contains "$output" 'position-independent (PIE)'
	run -2 gpusymbolize -o out.gpr pie.log
	contains "$output" 'name it with --obj'
	run -1 gpusymbolize --obj pie.log -o out.gpr pie.log
	contains "$output" 'pie.log is not an ELF file'
	head -c 3000 "$APP" >short
	run -1 gpusymbolize --obj short --addresses -
	contains "$output" 'short is cut short'
	run -1 gpusymbolize --obj "$APP" --addresses - <<<$'0x10\nmain'
	contains "$output" "line 2: 'main' is not an address"
	cp "$APP" app
	run ! gpusymbolize --obj app -o app pie.log
	cmp app "$APP"
}
