# Stand-in GPUs for gpurec --root. Each function builds under ./root, or under $GPU_ROOT.

# put_files FOLDER [PATH=TEXT]...: under the root. A file is rewritten in place, as sysfs would be.
put_files() {
	local folder=${GPU_ROOT:-root}/$1 pair path
	for pair in "${@:2}"; do
		path=$folder/${pair%%=*}
		[[ -d ${path%/*} ]] || mkdir -p "${path%/*}"
		printf '%b\n' "${pair#*=}" >"$path"
	done
}

# add_card CARD DRIVER ADDRESS VENDOR:PRODUCT [PATH=TEXT]...: the paths are in the device's folder.
add_card() {
	put_files "sys/class/drm/$1/device" \
		"uevent=DRIVER=$2\nPCI_CLASS=30000\nPCI_ID=$4\nPCI_SLOT_NAME=$3" "${@:5}"
}

# A stand-in PMU is the kernel's software PMU under another name: its cpu-clock is always busy,
# and its dummy event never.
export PMU_BUSY=config=0x0 PMU_IDLE=config=0x9

# add_pmu NAME [PATH=TEXT]...
add_pmu() {
	put_files "sys/bus/event_source/devices/$1" type=1 cpumask=0 "${@:2}"
}

# add_i915 [ENGINE=busy|idle]...: an integrated GPU with those engines; by default a busy rcs0 and
# an idle vcs0. Reading it takes needs_device_events.
add_i915() {
	local engine events=()
	(($#)) || set -- rcs0=busy vcs0=idle
	for engine; do
		events+=("events/${engine%=*}-busy=$([[ $engine == *=busy ]] && echo "$PMU_BUSY" || echo "$PMU_IDLE")")
	done
	add_card card0 i915 0000:00:02.0 8086:46A6
	add_pmu i915 "${events[@]}"
	use_nvml ''
}

# Skips the test unless perf events may count a whole device.
needs_device_events() {
	needs_permit machine
}

# use_nvml MODELS [new|old]: the stand-in NVML, with the GPUs that tests/gpu/nvml_standin.c knows.
# With none, it hides the machine's own.
use_nvml() {
	export STANDIN_GPUS=$1 LD_LIBRARY_PATH=$BUILD/tests/nvml/${2:-new}
	mkdir -p "${GPU_ROOT:-root}"
}

# record_gpus [GPUREC'S ARGUMENTS]: leaves ./log, ./messages and ./summary.csv, for those below.
record_gpus() {
	[[ -v STANDIN_GPUS ]] || use_nvml ''
	gpurec --root "${GPU_ROOT:-root}" -o log "$@" 2>messages || { cat messages && return 1; }
	gpusummary log >summary.csv
}

# figure COLUMN STREAM: over the whole run.
figure() {
	cells "$1" "stream=$2" 'phase=(all)' <summary.csv
}

# has_means STREAM=VALUEUNIT...: as in gpu0.power=250W.
has_means() {
	local pair means
	means=$(awk -F, 'NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i }
		{ print $at["stream"] "=" $at["mean"] $at["unit"] }' summary.csv)
	for pair; do
		contains "$means"$'\n' $'\n'"$pair"$'\n' || return
	done
}

# values STREAM: each reading, or why it is missing.
values() {
	gpudump --format jsonl -e "$1" log 2>/dev/null |
		sed -nE 's/.*"value":(null,"missing":)?"?([^,"}]*).*/\2/p'
}

# declared STREAM: its kind, unit, period and, if it has one, its sensor's period.
declared() {
	gpudump --info log | tr -s ' ' | sed -nE "s/^ $1 ([a-z_]+ [^ ]+( [0-9.]+ m?s){1,2}) .*/\\1/p"
}

# unprivileged COMMAND...: root stays root, but without its capabilities.
unprivileged() {
	if ((EUID)); then "$@"; else setpriv --bounding-set=-all --inh-caps=-all "$@"; fi
}
