# Sampling on a real cycle counter. A cycle is an instruction here, and the loop has two a turn.
# shellcheck shell=dash

test_sample_weights_add_up_to_the_cycles() {
	for hz in 499 1999; do
		gpurec -e mem.used -F $hz -o a.gpr -- pmu 200000000 task-clock
		contains "$(gpudump --info a.gpr)" 'sample.event: cycles'
		cycles=$(gpudump --samples a.gpr | awk -F, '$9 == "pmu" { sum += $5 } END { print sum }')
		report "$cycles cycles at $hz Hz"
		between "$cycles" 380000000 420000000
	done
}
