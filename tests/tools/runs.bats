#!/usr/bin/env bats
# What a run means is the same in every tool.
# shellcheck disable=SC2154 # run sets stderr
load common

# one_run VARIANT TAG VALUE WEIGHT: a run whose time, and whose function f, are WEIGHT and a little.
one_run() {
	echo "run; tag variant $1; tag $2 $3; result wall $4.$3 s"
	yes '0 sample 1 cycles 1 1 0,0,f,a.c,1' | head -n $(($4 + $3))
	yes '0 sample 1 cycles 1 1 0,0,g,a.c,2' | head -n 100
	echo "end 1"
}

# two_sides TAG: four runs a side, told apart by that tag.
two_sides() {
	local i
	log_of "$(for i in 0 1 2 3; do one_run a "$1" $i 100 && one_run b "$1" $i 200; done)"
}

@test "four ranks of one job are not four repeats" {
	two_sides rank >ranks.gpr
	same "$(gpucompare ranks.gpr 2>/dev/null | cells verdict | sort -u)" inconclusive
	same "$(gpusymdiff ranks.gpr 2>/dev/null | cells verdict function=f | tr '\n' '|')" '||||'
	same "$(gpusummary --average ranks.gpr | cells workload variant=a | xargs)" 'rank=0 rank=1 rank=2 rank=3'
	two_sides repeat >repeats.gpr
	same "$(gpucompare repeats.gpr | cells verdict)" higher
	same "$(gpusymdiff repeats.gpr | cells verdict function=f)" higher
}

@test "--where means the same in gpureplay and gpusymdiff" {
	local test other runs i
	log_of "$(for i in 0 1 2; do one_run a rank $i 1 && one_run ab rank $i 2 && one_run b rank $i 3; done)" >in.gpr
	while read -r test other runs; do
		gpureplay --where "$test" in.gpr >chosen.gpr
		same "$(gpusummary chosen.gpr | cells mean stream=wall | xargs)" "$runs"
		# The other test leaves two variants to compare.
		gpusymdiff --where "$test" --where "$other" in.gpr >from_all
		gpusymdiff --where "$other" chosen.gpr >from_chosen
		same "$(<from_all)" "$(<from_chosen)"
	done <<-'END'
		variant!=a rank>=0 2 3 2.1 3.1 2.2 3.2
		rank<=1 variant!=b 1 2 3 1.1 2.1 3.1
		variant=[a]* rank>=0 1 2 1.1 2.1 1.2 2.2
	END
}

@test "a tool that rewrites a log says when it leaves out records that it does not know" {
	local tool future=$ROOT/tests/compat/format1/future.gpr
	for tool in gpureplay 'gpureplay --start 0.1s' 'gpureplay --merge' gpusymbolize; do
		# shellcheck disable=SC2086 # the words are arguments
		run -3 --separate-stderr $tool -o out.gpr "$future"
		contains "$stderr" 'records of a later release'
		run -0 gpudump out.gpr
	done
}
