# Recordings of real hardware counters. pmu labels loops of 2 and 200 million instructions.
# shellcheck shell=dash

# figure COLUMN PHASE STREAM <SUMMARY
figure() {
	awk -F, -v column="$1" -v phase="$2" -v stream="$3" '
		NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i }
		$at["phase"] == phase && $at["stream"] == stream { print $at[column] }'
}

test_an_ordinary_user_counts_user_mode() {
	echo 2 >/proc/sys/kernel/perf_event_paranoid
	su nobody -c 'gpurec -e instructions -- pmu' >log.gpr
	echo 3 >/proc/sys/kernel/perf_event_paranoid
	gpusummary log.gpr >summary
	report "$(figure total short instructions:u <summary) instructions in a phase of 2000000"
	between "$(figure total short instructions:u <summary)" 2000000 2002000
	between "$(figure total long instructions:u <summary)" 200000000 200002000
}

test_gpurec_scales_a_multiplexed_count_and_says_so() {
	four='{instructions:u,instructions:u,instructions:u,instructions:u}'
	gpurec -e "$four,{r08:u,r08:u,r08:u}" -- pmu | gpusummary >summary
	for stream in instructions:u 'r08:u#3'; do
		between "$(figure total long "$stream" <summary)" 198000000 202000000
		contains "$(figure note long "$stream" <summary)" multiplexed
	done
}
