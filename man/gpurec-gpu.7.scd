gpurec-gpu(7)

# NAME

gpurec-gpu - the GPU and RAPL streams of gpurec

# DESCRIPTION

*gpurec*(1) records Intel, AMD and NVIDIA GPUs under the same stream names and
units. To see this machine's streams, and why any is not available:

```
gpurec --list
```

A stream that a GPU lacks is left out.

*Only NVML has run on a real GPU, and only as release 1.0 used it.* See *WHAT HAS
BEEN TESTED*.

# NUMBERING

GPUs are numbered from *gpu0* by PCI address, across vendors; those of an SoC come
last. On a hybrid laptop the NVIDIA GPU is therefore *gpu1*, while *nvidia-smi*
calls it 0. Display-only and virtual adapters, such as a server's BMC, get no
number. Nor do NVIDIA GPUs that this container or batch job may not use.
CUDA_VISIBLE_DEVICES changes nothing.

The log has each GPU's *gpuN.model*, *.address*, *.uuid*, *.driver* and
*.vendor_index*, and *gpusummary*(1) shows them. The vendor's index is NVML's,
or else the GPU's place among those of its vendor.

# STREAMS

Each name has the prefix *gpuN.*, and one source on any given GPU. The table gives
each stream's kind (see *gpurec*(7)). These are recorded by default; a stream _on
request_ must be named in *-e*.

[[ *Name*
:[ *Unit*
:[ *NVIDIA*
:[ *AMD*
:[ *Intel*
|  util
:  %
:  window mean
:  level
:  counter
|  power
:  W
:  window mean, or level
:  level, or window mean
:  window mean
|  energy
:  J
:  counter
:  -
:  counter
|  clock
:  MHz
:  level
:  level
:  counter, or level
|  mem_clock
:  MHz
:  level
:  level
:  -
|  mem_used
:  MiB
:  level
:  level
:  -
|  mem_util
:  %
:  window mean
:  level
:  -
|  temp
:  C
:  level
:  level
:  level

NVIDIA
	Also the states *pstate* and *throttle*; and, with GPM (NVML's GPU performance
	monitoring), the window means *occupancy*, *sm_active*, *tensor_active* and
	*dram_active* [%].

	On request: *energy_counter*, *power_average*, *power_limit*, *sm_clock*,
	*video_clock*, *mem_total*, *mem_temp*, *fan*, *encoder*, *decoder*; and, with
	GPM, *fp64_active*, *fp32_active*, *fp16_active*, *pcie_tx*, *pcie_rx*,
	*nvlink_tx* and *nvlink_rx*.

AMD
	Also *junction_temp*, *mem_temp*, and *mem_host* (system memory in use by the
	GPU).

	On request: *power_average*, *power_limit*, *mem_total*, *video_util*,
	*voltage*, *fan1*, and the engines *gfx*, *compute*, *dma*, *dec*, *enc*,
	*enc_1*, *jpeg* and *vpe*.

Intel
	Also each engine [%], as in *rcs0* (render), *bcs0* (copy), *vcs1* (video),
	*vecs0* (video enhancement) and *ccs0* (compute); *rc6* [%], the time in its
	idle state; *clock_requested*; and *mem_temp*. A second GT has *gt1.clock*,
	*gt1.clock_requested* and *gt1.rc6*.

	On request: *power_limit*, *voltage*, and *fan1* to *fan3*.

*proc.gpuN.mem_used* [MiB] is the GPU memory of the recorded processes. Except on
NVIDIA, *proc.gpuN.util* and engines such as *proc.gpu0.rcs0* are their load, and
*proc.gpuN.mem_host*, on request, is the system memory that they hold on the GPU.
On an integrated Intel GPU, all memory counts in both *mem_used* and *mem_host*.

# COST AND FAILURES

A driver's calls may take locks that the workload needs too. So each read is
timed, at the start and as the run goes on:

- A default stream whose read takes over 0.5% of the time gets a longer period. If
  the period more than doubles during a run, the stream's figures have a note.
- A stream that *-e* names, also by a glob, keeps the interval. A warning gives
  its cost if that is over 0.5%.
- A read that takes over 0.5 ms is not made more often than its sensor changes.

On a stand-in whose calls cost what an H200's do, the default streams take 1.0% of
a core for one GPU and 3.9% for eight. At *-I 10ms* they take 4.7% for one (*make
bench ONLY=bench_gpu*, in a two-core virtual machine).

A sensor that does not answer within 1 s at the start is left out, with a warning.
After two such sensors, the rest of that GPU's are left out too. NVML has 2 s to
start, and 4 s more for each GPU. The command then runs without them, unless that
leaves a name in *-e* with no match.

A value that no GPU could have, such as 65535 C or a load of 255%, is missing.

# NVIDIA

NVML (*libnvidia-ml.so.1*) is loaded at run time, and needs no privilege beyond
access to _/dev/nvidiactl_ and the GPU's own node.

## Power and energy

*power* comes from the driver's buffer of stamped samples, whatever *-I* is. An
H200 has one every 20 ms, and each is a mean over the time since the one before.
*energy* is their integral. The buffer is fetched every 200 to 400 ms, so live rows
come that much later. The stamps may be on the wall clock or on one that counts
from boot; *gpurec* finds out which.

*energy_counter* is the driver's own counter. It steps every 100 ms, and on an
H200 one read takes 3 to 14 ms. It is always read as a run begins and ends, to
check *energy*. That gets a note if the two differ by over 1%, and by more than
one step's energy at the run's peak power. If *gpurec* itself is stopped for
longer than the buffer holds, 2.4 s on an H200, *energy* has a gap, and the note
gives the counter's total.

Where there is no buffer, *power* is polled and *energy* is the counter. If the
buffer stops filling, both streams use the polled power until it resumes. The
streams' notes say so. The polled power is the instant reading where the driver
has one. Otherwise, on Ampere and later GPUs other than the A100, it is a mean
over the past second. It changes every 100 ms, or 20 ms on Pascal and Volta. On
the A100 and H100 the sensor sees only 25 ms of every 100.

This table shows what the buffer gains. The load draws 303 W, and alternates with
rest at 121 W. The figures are the means of *power* when the stand-in of *make
bench* replays an H200's recorded sensors:

[[ *Load / rest*
:[ *From the buffer*
:[ *Polled every 10 ms*
|  2 s / 2 s
:  302 / 122 W
:  300 / 125 W
|  130 / 170 ms
:  288 / 136 W
:  265 / 134 W
|  20 / 30 ms
:  234 / 171 W
:  188 / 189 W

## Sensors that lag

A polled value is already old when it is read, so its stamp is moved back:

[[ *Stream*
:[ *Moved back by*
|  util, mem_util, encoder, decoder
:  167 ms
|  power, if polled
:  one step of the sensor
|  power_average, and power if it is that mean
:  550 ms
|  energy_counter
:  up to half a step

After a run's end *gpurec* waits for that long, to get the readings of its last
moments. At an interval of over twice its lag, a window mean no longer covers the
time between readings, and is recorded as a level.

## Other streams

- *util* is the share of time in which any kernel ran, however small. NVML takes
  it over 1/6 to 1 s, so it says little of a shorter phase. *sm_active* and
  *occupancy* say how full the GPU was.
- *throttle* is *none*, or the reasons for a lowered clock joined by *+*: *idle*,
  *app_clocks*, *power_cap*, *hw_slowdown*, *sync_boost*, *sw_thermal*,
  *hw_thermal*, *power_brake* and *display_clock*.
- GPM needs Hopper, a GeForce of the 50 series, or later. It is read at most every
  200 ms, since samples within 100 ms of each other give invalid numbers.
  *occupancy* is per elapsed cycle; divide by *sm_active* for that per active
  cycle.
- *proc.gpuN.mem_used* is read twice a second, and more often in a run's first
  second, since listing processes may take milliseconds. It is missing where NVML
  gives pids that do not exist in this container. Work sent through MPS may be
  counted under the MPS server.
- With MIG on there is no *util*. MIG device M, as *nvidia-smi -L* numbers it,
  has its own *gpuN.migM.mem_used* and GPM streams, which are those of its
  GPU instance. Power is only the whole card's. Devices made after the start are
  not seen.

The calls run on threads. One that takes over 2 ms is stamped when it returns. A
call that blocks or fails costs only its own stream, unless the driver holds a
lock meanwhile.

# AMD

The streams come from amdgpu's files in sysfs, with no privilege.

- *util* is the firmware's gauge, not a count of busy time, so polling can miss
  bursts.
- *power* is _power1_input_, or else the firmware's average. The average's window
  is not documented, so it is taken to cover the time since the reading before. On
  an APU, such as the MI300A, it includes the CPU: never add it to RAPL. There is
  no *energy*; the total of *power* is in joules.
- *temp* is the edge's, or the junction's on a card that has no other.
- ROCm's work does not show in fdinfo. For a command that uses ROCm, the loads of
  *proc.gpuN* are missing, and its memory may be too low. The engines of
  *gpuN* leave that work out too; *util* has it.

# INTEL

The engines, *clock* and *rc6* come from the PMU of i915, or of xe from Linux 6.15.
An engine's load is its busy time over the time enabled, for the whole GPU.
*util* is the busiest engine of each interval, so its mean can exceed that of any
one engine.

The PMU needs root, or one of these:

```
sudo sysctl kernel.perf_event_paranoid=0
sudo setcap cap_perfmon+ep "$(command -v gpurec)"
```

Without it, *gpurec* warns, takes the engines from fdinfo, and takes *clock* and
*rc6* from sysfs.

- *clock* counts idle time as 0 MHz. i915's PMU sums it in steps of 5 ms, so it is
  read at most every 100 ms.
- While xe's engine counters are open, the GPU stays out of RC6 and draws more
  when idle. To measure that, ask for no engine:
  *-e gpu0.energy,gpu0.rc6,gpu0.clock*.
- Only discrete cards have *energy* and *temp*; *power* is derived from *energy*.
  Where the card's counter reads 0, as on the B580, the package's is used, with a
  note. An integrated GPU's energy is *rapl.uncore*.

# FDINFO

The kernel's _/proc/PID/fdinfo_ gives each DRM client's busy time and memory to
its owner. It is the source of *proc.gpuN* on i915, xe, amdgpu, msm, panfrost,
panthor and v3d, and of the GPU's own engines where there is no PMU. It is read at
most every 10 ms.

- Streams of *gpuN* that come from fdinfo cover only the processes that you can
  see: your own, or all as root, and in a container only those inside.
- It has the mean of each class of engines: one busy video engine of two is
  *vcs* at 50%. A class that is known to have one engine has the PMU's name.
- Only what a client does between two reads counts. So clients that come and go
  cause no jump, but work before a client's first read or after its last is lost.
  There is a warning if the recorded processes' work before their first reads is
  over 5% of what was counted.
- A recorded process is searched for new clients at each read at first, and later
  every 0.5 s. Any other process is found within 0.25 to 5 s, depending on what
  the search costs, and is searched at least every 10 s.
- A client counts once, however many descriptors show it. A buffer that two
  clients share counts for both.
- A driver may report busy time late, in a lump. What exceeds 100% is moved to the
  next readings, up to 1 s of it, so that the total holds.

# SLEEPING GPUS

A GPU that is runtime-suspended is not woken. Its sensors' readings are missing
as *asleep*, and the engine loads from fdinfo and from i915's PMU are 0. Polling
may keep a GPU that is awake from falling asleep.

If an xe GPU sleeps at the start, fdinfo is used in place of its PMU. If all
NVIDIA GPUs sleep at the start, NVML is started when one wakes. That recording has
no GPM, MIG or UUID, and *power* needs a driver that has the instant reading.

# RAPL

*rapl.package-0*, *rapl.core*, *rapl.uncore*, *rapl.dram* and *rapl.psys* count
energy, and show as W. A further package's parts are named as in
*rapl.package-1.dram*. *core* and *uncore* are parts of their package, so do not
add zones up. On AMD CPUs *core* is one core of the package. The counters wrap, so
they are read at least every 30 s. By default only root may read them:

```
sudo chmod a+r /sys/class/powercap/intel-rapl:*/energy_uj
```

# WHAT HAS BEEN TESTED

[[ *Source*
:[ *Real hardware*
:[ *Run against*
|  NVML's polled calls, GPM, processes
:  one H200, with release 1.0
:  a stand-in library too; declarations checked against NVIDIA's nvml.h
|  NVML's buffer, lags and budgets
:  not in *gpurec*; a probe recorded the H200's sensors and costs
:  the stand-in, which replays those
|  MIG, sleep, other NVIDIA GPUs
:  no
:  the stand-in
|  i915 and xe PMUs
:  no
:  the kernel's software PMU under their names
|  sysfs, hwmon, RAPL
:  no
:  files saved from an RX 7900 XTX, a Van Gogh APU, an A380, a B580 and a RAPL tree
|  fdinfo
:  no
:  files saved from i915 and xe, and made-up ones for amdgpu; none for other drivers

On that H200 (driver 580.178.04, in a virtual machine), release 1.0 agreed with
*nvidia-smi* in 18 of 18 means, within 0.2%. It read the energy counter at each tick,
and slowed a loop of *cudaMalloc* by 29%. How much this release slows a program has not
been measured on a GPU.

# CHECKING A GPU

Run *make gpu-check* in the source tree, or *gpurec-gpu-check* from the bundle. It
takes about two minutes, and writes one report to send us, _gpu-check.txt_, which
has no host name and no UUID.

- It lists each stream's period and cost.
- It records the GPU idle and under load beside *nvidia-smi*, *amd-smi* or
  *intel_gpu_top*, and fails if a mean is more than 10% off. The load is a CUDA
  kernel, or else *glmark2*, *vkcube* or *glxgears*; *LOAD=*_COMMAND_ names
  another.

With *nvcc*:

- It alternates load and rest, and gives the power of the two phases. It fails if
  phases of 130 and 170 ms differ by under half as much as phases of 2 s, and no
  note warns of that.
- It gives how much *gpurec*, *gpurec -I 10ms* and *nvidia-smi* slow a loop of
  allocations and a loop of launches. The three take turns in random order, so
  that drift cancels.
- It records known kernels, a graph and a copy with *-K*, also in a program that
  forks and is killed. It fails if a count is wrong, or a time is 5% off.

The comparison with *nvidia-smi* has run on the H200. The other parts have run only
against stand-ins.

# EXAMPLES

Occupancy per active cycle:

```
gpurec -- ./train | gpusummary --derive 'active=100*gpu0.occupancy/gpu0.sm_active'
```

# SEE ALSO

*gpurec*(1), *gpusummary*(1), *gpuresample*(1), *gpurec*(7)
