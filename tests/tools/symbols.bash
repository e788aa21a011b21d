# For the tests of gpusymbolize and gpusymdiff: small programs with known addresses in them.
SOURCES=$FIXTURES/symdiff

# build_c FOLDER COMPILER [FLAG]...: FOLDER/app, from a copy of the sources there.
build_c() {
	mkdir -p "$1" && cp -r "$SOURCES"/{main.c,marks.h,a,b} "$1"
	(cd "$1" && "${@:2}" -O2 -o app main.c a/util.c b/util.c)
}

# symbol ELF PATTERN: the addresses of the symbols that match, in the order of the table.
symbol() {
	nm -p "$1" | awk -v pattern="^$2\$" '$3 ~ pattern { print "0x" $1 }'
}

# at ELF MARK
at() {
	symbol "$1" "at_$2_[0-9]+" | head -n 1
}

# places ELF MARK...: function,file,line,enclosing for each. LOOK_IN may name another ELF to ask.
places() {
	local mark
	for mark in "${@:2}"; do at "$1" "$mark"; done >marks
	gpusymbolize --obj "${LOOK_IN:-$1}" --addresses marks | tail -n +2 | cut -d , -f 2-
}

# lines PREFIX RUNS ADDRESS:WEIGHT...: a file of sample lines for each run, with a little noise.
lines() {
	awk -v prefix="$1" -v runs="$2" -v pairs="${*:3}" 'BEGIN {
		count = split(pairs, pair, " ")
		for (run = 1; run <= runs; run++)
			for (i = 1; i <= count; i++) {
				split(pair[i], field, ":")
				for (n = field[2] + 3 * ((run + i) % 3 - 1); n > 0; n--)
					print "[Prof] pc=" field[1] >(prefix run ".log")
			}
	}'
}
