# For the tests of gpucompare.

# runs ROUNDS HEADER 'ROW; ROW...': a CSV of runs. Each ROW is awk's list of cells, where r is the round.
runs() {
	echo "round,$2"
	awk -v OFS=, -v OFMT=%.12g "BEGIN { for (r = 1; r <= $1; r++) { print r, ${3//;/; print r,} } }"
}

# fields LIST <CSV: those columns by name, without the header. No cell may hold a comma.
fields() {
	awk -F, -v list="$1" 'BEGIN { count = split(list, names, ",") }
		NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i; next }
		{ for (i = 1; i <= count; i++) printf "%s%s", $at[names[i]], i < count ? "," : "\n" }'
}
