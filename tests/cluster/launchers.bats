#!/usr/bin/env bats
load ../tools/common

setup_file() {
	[[ -n ${SLURM_FILES-} ]] || skip "only inside the namespaces of make test-cluster"
	ip link set lo up
	hostname localhost
}

# Writes ./launch, for the launcher to run. With `apart`, rank 1 has another host's name, boot and
# monotonic clock, a day ahead.
write_launch_script() {
	echo 11111111-2222-3333-4444-555555555555 >boot_id
	cat >launch <<-END
		#!/bin/sh
		if [ '$1' = apart ] && [ "\${OMPI_COMM_WORLD_RANK:-\$SLURM_PROCID}" = 1 ] && [ -z "\$1" ]; then
			exec unshare --time --monotonic 86400 --uts --mount --fork sh -c \\
				'hostname far && mount --bind boot_id /proc/sys/kernel/random/boot_id && exec ./launch inside'
		fi
		exec '$BUILD/bin/gpurec' -I 20ms -e 'cpu.util,proc.cpu' -o 'job.%r.gpr' -- '$BUILD/tests/cluster/rank'
	END
	chmod +x launch
}

mpirun_two() {
	mpirun.openmpi --allow-run-as-root --oversubscribe --bind-to none -n 2 "$@"
}

difference() {
	python3 -IS -c 'import sys, decimal; print(decimal.Decimal(sys.argv[1]) - decimal.Decimal(sys.argv[2]))' "$@"
}

# Each rank printed the wall clock just before and just after its label, which a busy machine may
# make late. In the merged log the label must lie between the two, within half a millisecond.
check_two_hosts() {
	local rank before after at=()
	gpureplay --merge -o job.gpr job.0.gpr job.1.gpr
	between "$(difference "$(gpudump --labels --clock monotonic job.1.gpr | cells time_s name=together)" \
		"$(gpudump --labels --clock monotonic job.0.gpr | cells time_s name=together)")" 86399 86401
	gpudump --labels --clock wall job.gpr >labels.csv
	at=("$(cells time_s name=together kind=phase track=rank0 <labels.csv)"
	"$(cells time_s name=together kind=begin track=rank1 <labels.csv)")
	for rank in 0 1; do
		read -r before after <"clock.$rank"
		between "$(difference "${at[rank]}" "$before")" -0.0005 10
		between "$(difference "$after" "${at[rank]}")" -0.0005 10
	done
	echo "# the two labels are $(difference "${at[1]}" "${at[0]}") s apart" >&3
	same "$(gpureplay --where rank=1 --where host=far job.?.gpr | gpudump | cells run | uniq)" 1
	same "$(gpudump job.gpr | cells stream | sort -u | paste -sd' ')" \
		"rank0.cpu.util rank0.proc.cpu rank1.cpu.util rank1.proc.cpu"
}

@test "under Open MPI, two ranks whose monotonic clocks are a day apart merge within 1 ms" {
	write_launch_script apart
	mpirun_two ./launch
	check_two_hosts
}

@test "under Open MPI, two ranks on one node count it once" {
	write_launch_script together
	mpirun_two ./launch
	same "$(gpureplay --merge job.?.gpr | gpudump | cells stream | sort -u | paste -sd' ')" \
		"rank0.cpu.util rank0.proc.cpu rank1.proc.cpu"
}

node_is_idle() {
	[[ $(sinfo -h -o %t 2>/dev/null) == idle ]] || ((SECONDS > deadline))
}

start_slurm() {
	# Slurm's name lookups fail if 127.0.0.1 is the only address.
	ip address add 127.0.0.2/8 dev lo
	# Slurm and MUNGE want short socket paths, under folders that anyone may enter.
	mount -t tmpfs -o mode=755 slurm /run
	mkdir /run/state /run/spool
	export SLURM_CONF=/run/slurm.conf
	cat >"$SLURM_CONF" <<-END
		ClusterName=test
		SlurmctldHost=localhost(127.0.0.1)
		SlurmUser=root
		AuthInfo=socket=/run/munge.socket
		StateSaveLocation=/run/state
		SlurmdSpoolDir=/run/spool
		SlurmctldPidFile=/run/slurmctld.pid
		SlurmdPidFile=/run/slurmd.pid
		ProctrackType=proctrack/linuxproc
		TaskPlugin=task/none
		MpiDefault=none
		SlurmdParameters=config_overrides
		NodeName=localhost NodeAddr=127.0.0.1 CPUs=2
		PartitionName=p Nodes=ALL Default=YES State=UP
	END
	mungekey -c -k /run/munge.key
	munged -F --key-file /run/munge.key --socket /run/munge.socket --pid-file /run/munge.pid \
		--seed-file /run/munge.seed &>munged.log 3>&- &
	wait_until test -S /run/munge.socket
	slurmctld -D &>slurmctld.log 3>&- &
	slurmd -D -d "$SLURM_FILES/usr/sbin/slurmstepd" &>slurmd.log 3>&- &
	deadline=$((SECONDS + 20))
	wait_until node_is_idle
}

teardown() {
	local daemon
	for daemon in $(jobs -p); do disown "$daemon" && kill -KILL "$daemon"; done
	tail -n 5 ./*d.log 2>/dev/null || true
}

@test "under Slurm, the same" {
	((REAL_USER_ID == 0)) || skip "Slurm sets a job's groups, which needs the real root"
	write_launch_script apart
	start_slurm
	timeout -k 2 20 srun -n 2 ./launch
	check_two_hosts
}
