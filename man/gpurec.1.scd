gpurec(1)

# NAME

gpurec - record the GPUs, the machine and a command into a log

# SYNOPSIS

*gpurec* [_OPTION_]... [*--* _COMMAND_ [_ARGUMENT_]...]

*gpurec* *--list*

# DESCRIPTION

*gpurec* runs a command, and records the GPUs, the machine and the command's
processes until it ends:

```
gpurec -o train.gpr -- ./train
gpusummary train.gpr
```

It reads its sources at the start, at every tick (see *-I*) and at the end. The
raw readings, the command's labels and any samples make one run of a log. Ticks do
not drift, and a slow source does not delay the others. Recording also ends when
the process of *-p* ends, when *-d* has passed or, with no command, on SIGINT,
SIGTERM or SIGHUP.

The log goes to standard output or to *-o*. While it is on standard output, the
command's output goes to standard error. A log is never written to a terminal:
there *gpurec* saves it as *gpurec-*_DATE_*-*_TIME_*.gpr* and shows its
*gpusummary*(1).

A command that ends by itself gives the run the results *wall* [s], *cpu* [s]
(with all its descendants that have ended) and *max_rss* [MiB] (of the largest
single process). The log also names the command, its exit status, the host, the
kernel, the CPU and the recorder's own CPU time: see *gpudump --info*.

# OPTIONS

*-e*, *--event* _SOURCE_[,_SOURCE_]...
	What to record, in the order of the columns: *default*, names and globs
	of streams, perf events, and *file:*_PATH_. It may be repeated. Without
	it the set is *default*: every cheap GPU stream that may be read, and
	*cpu.\**, *mem.\** and *proc.\**. A source that is asked for by name and
	cannot be opened is an error that gives the cause and the cure.

*-I*, *--interval* _INTERVAL_
	The time between readings: 100 ms by default, and at least 100 us. A
	bare number is in milliseconds.

*-d*, *--duration* _DURATION_
	Stop after this long. The command and its descendants then get SIGTERM,
	and SIGKILL 5 s later; the run has no results, and the exit status is 0.

*-F*, *--frequency* _HZ_
	Also sample where the code runs, for *gpusymdiff*(1); see *SAMPLING*.

*-g*, *--call-graph*
	Give each sample its call stack.

*-K*, *--kernels*
	Record each kernel, copy and fill of a CUDA program; see *gpurec-cuda*(7).

*--nvtx*
	Record NVTX's ranges and marks as ranges. It needs no GPU.

*-p*, *--pid* _PID_
	Record a running process, its threads and its descendants. If a command is
	given too, it only sets how long the recording lasts.

*--ready-fd* _FD_
	For a program that starts *gpurec -p* on itself, as Python's
	*gpurec.record*() does. Once recording has begun, *gpurec* writes a value for
	*GPUREC_LABELS*, a newline and the log's name to _FD_, and closes it. The
	program then sets that variable and calls *gpurec_reconnect*().

*-a*, *--all-cpus*
	Count events on the whole machine, as with no command and no *-p*.

*--scan*
	Take in the *#MP:* lines that the command prints; see below.

*--tag* _KEY_=_VALUE_
	Tag the run. It may be repeated.

*--root* _DIR_
	Look for *sys/* and *proc/* here. If _DIR_ has no *proc/*, */proc* is used.

*--buffer* _KIB_
	How much of the log may wait for a stalled reader: 16384 KiB by default.

*-o*, *--output* _FILE_
	Write the log here. *%h* is the host, *%r* the rank, *%t* the log's start in
	local time, as 20261225T010000, and *%%* a percent sign. If the command or a
	source cannot start, an existing file stays as it was. A name with *%t* never
	replaces a file: if the name is taken, the next second's is used.

*--rotate* _DURATION_
	Start a new log this often: at least 1 s, and at least *-I*. The name in *-o*
	must have *%t* after its last slash. See *ROTATION*.

*--keep* _N_
	With *--rotate*, keep only the newest _N_ logs, the current one included.

*--list*
	Show every stream and event that can be recorded, with the period of its
	readings at this *-I* and the time that one read took. For what cannot be
	recorded, show why and what to do. A stream that is slow to read may get a
	longer period; see *gpurec-gpu*(7).

*-h*, *--help*, *--version*
	Show the help or the version.

# GPUS

*gpurec-gpu*(7) has the GPUs' streams, such as *gpu0.power*; the command's own
part, *proc.gpu0.\**; and the CPU's energy, *rapl.\**.

# THE MACHINE AND THE PROCESSES

*cpu.util*, *cpu.user*, *cpu.system* [%]
	The share of all CPUs that is busy, and its two parts. Interrupts are
	system time.

*cpu.iowait*, *cpu.steal* [%]
	The shares that are idle with I/O pending, and taken by the hypervisor.

*mem.used*, *mem.available*, *mem.swap_used* [MiB]
	The first is MemTotal less MemAvailable.

*proc.cpu* [%]
	Of one CPU, for the process tree of the command or of *-p*.

*proc.rss* [MiB], *proc.threads*
	Sums over that tree. Shared pages count in each process.

*cpu.\** and *proc.\** are read at most every 10 ms. The kernel counts *cpu.\** in
hundredths of a second, and updates a running process's time only every 1 to 10
ms. So single values over a short time are coarse, and one thread can seem to use
over 100%, though totals stay right. For finer CPU time, record *task-clock*.

The tree includes orphans, and *proc.cpu* includes children that live and die
between two readings. With *-p*, processes that were orphaned before the start are
not seen, and the time after the last reading is lost when the process ends.
*proc.rss* and *proc.threads* have readings only while the command is alive, the
first of them one interval after its start.

*file:*_PATH_ is a level: the first number in the first 4096 bytes of a plain
file, in decimal or with *0x*. Digits that end a word, as in *gpu0*, do not count.
The file must exist at the start, if only empty, and is opened anew for each
reading. A reading that finds no number is missing. A comma ends the number, with
a warning if digits follow it. _PATH_ cannot hold a comma. Each file has a thread
of its own, up to 32. Beyond that, files share threads, and a slow file delays
others.

# PERF EVENTS

Events are written as for *perf stat*, and each is a counter named as it was typed.

[[ *Kind*
:[ *Examples*
|  software
:  task-clock, page-faults, context-switches
|  hardware
:  cycles, instructions, branch-misses
|  cache
:  LLC-load-misses, L1-dcache-stores
|  raw code
:  r10c7
|  of a PMU
:  power/energy-pkg/, cpu/event=0xc7,umask=0x10,name=flops/
|  tracepoint
:  sched:sched_switch
|  group, always counted together
:  '{cycles,instructions}:u'

Modifiers follow a colon, or a PMU's last slash: *u* (user), *k* (kernel), *h*
(hypervisor), *G* (guest), *H* (host), *I* (not idle) and *D* (pinned). Names from a
vendor's event tables are known only if sysfs has them; give the others by their
codes. An event that is in several groups is _NAME_, _NAME_#2 and so on. The limit
is 256 events.

Events count the command's process tree from its exec; with *-p*, the process's
threads and descendants. With *-a* or no target they count every CPU, as a device's
PMU always does. The clocks' totals are in seconds, so their rate is a share of
one CPU.

With more hardware events than counters, the kernel gives them turns. Such a count
is scaled up to the whole time, and *gpusummary*(1) notes it as multiplexed. On a
hybrid CPU the counts of the core types are added up. An event that names a core
type (*cpu_core/cycles/*) counts only on those cores, and a process's count of it
is never scaled.

[[ *kernel.perf_event_paranoid*
:[ *What an ordinary user may count*
|  0 or less
:  also the whole machine, and devices
|  1
:  their own processes
|  2
:  those in user mode: names gain *:u*, and *context-switches* and
   *cpu-migrations* are missing
|  3 or more (Debian, Ubuntu)
:  nothing

# LABELS

The command and its descendants may name phases and ranges, and send counts and
results, with *gpumark*(1) or *libgpurec*(3). No option is needed. *libgpurec*(3)
says how sharp a phase is.

# SAMPLING

*-F* samples the command's threads and descendants _HZ_ times for each second that
they run; with *-p*, the process's; with *-a* or no target, every CPU. The event is
*cycles*, or *cpu-clock* where the CPU has no counters. At *perf_event_paranoid* 2 an
ordinary user samples user mode only, and the name gains *:u*.

A sample's weight is its period, in cycles or nanoseconds, so runs compare
whatever the rate. Its tag *phase* is the phase in force. It holds addresses, which
*gpusymbolize*(1) names later from the mappings in the log. Each mapped file is
known by its GNU build id, or else by the CRC-32 of its content.

The operating system's code (the module *[kernel]*) and generated code (*[anon]*)
have no file to take names from later, so they are named while recording. The
kernel's names come from /proc/kallsyms, if this user may see its addresses. Those
of generated code come from /tmp/perf-_PID_.map, which a runtime writes when asked
to:

```
node --perf-basic-prof app.js
java -XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit App
```

A map is used only if it belongs to you or the process's user, and was written
since the process began. Java writes its map as it exits, so the command's samples
of Java code wait in memory until then, up to 256 MiB, and a reader of a pipe
waits with them. That map holds only the code that is still in use at the end.

*-g* follows frame pointers, so build with *-fno-omit-frame-pointer*. A stack ends at
the first address that is not code, or at *kernel.perf_event_max_stack* frames.

Samples that the kernel dropped or throttled are counted in the log, with a
warning. On *cpu-clock*, a thread that runs for less than one period gets no
sample, and there is a warning if many do; *-a* samples them too. _HZ_ is at most
*kernel.perf_event_max_sample_rate*. An odd rate such as 999 avoids keeping step
with the program's own timers.

# SCANNING

With *--scan* the command's standard output and error go through pipes, and are
passed on unchanged. The *#MP:* lines in them, which *gpuimport*(1) describes,
become streams, phases and warnings, at the times that they bear.

A program's buffered lines may come seconds late, or all at its exit. So no
row is final until the command ends, and only then does *gpuresample*(1) print.
Lines that are malformed, over 64 KiB long, or stamped outside the run are
counted in a warning. At most 1,024 streams are taken in.

Stamps stay right if the wall clock jumps, as when it is set or the machine has
slept. If a jump back makes a stamp ambiguous, the later time is taken, with a
warning.

# ROTATION

With *--rotate* each log is whole, and opens alone. The sources run on across the
cut, so no reading or count is lost, and the logs' totals add up. The tags, the
phase and the open ranges are carried over. A range that spans a cut is unended
in the earlier log, and in the later one its visit counts from that log's start. A
log has the results that were set in its time and no others, so once the log has
rotated there is no *wall*, *cpu* or *max_rss*.

Logs are cut at a tick. The next one starts with each stream's latest reading, at
its true time, so the two overlap a little: by a few milliseconds, or by as much
as the slowest source lags. A cut that is due while the output is stalled is
skipped. *--scan* and *-K* cannot be rotated, since what they record comes late.
With *-F*, each log repeats all the mappings so far.

*--keep* deletes the logs that were changed longest ago, at each cut and at the
end. It deletes only logs and empty files whose names fit the pattern, with this
host and rank, and that nobody is recording. Those of earlier recordings count
too. *gpurec*(7) has a unit for systemd.

# CLUSTERS

Under Open MPI, MPICH, MVAPICH, Slurm or torchrun the run gets the tags *host* and
*rank*. The rank is the first of *OMPI_COMM_WORLD_RANK*, *PMI_RANK*, *PMIX_RANK*,
*MV2_COMM_WORLD_RANK*, *RANK* and *SLURM_PROCID* that is set. Under torchrun,
which sets *TORCHELASTIC_RUN_ID* and *LOCAL_RANK*, *RANK* comes first. Give each
rank its own log, with *-o 'job.%r.gpr'*; *gpureplay*(1) merges them.

# WHEN THINGS GO WRONG

Signals
	SIGINT, SIGTERM and SIGHUP are passed on to the command and its descendants,
	and recording lasts until the command has ended. Ctrl-C has reached them
	already, so it is not sent again. If the signal comes while the sources are
	being opened, the command is not started. If *gpurec* is blocked in a driver,
	a file or a pipe, the signal kills it: after 1 s if it is still starting, and
	otherwise after 10 s.

Another process is recording to the file
	Every tool refuses to write to that file, if the file system has locks. This
	does not protect against a shell's *>*, which empties the file first.

The recorder is killed
	The command goes on. A reading is written to a pipe within 20 ms and to a file
	within a second, so no more than that is lost. The command's parent is a small
	process named *keeper*, which ends with the recorder. Under *--scan* the
	command's output is closed too.

The keeper is killed or stopped
	If it is killed, *gpurec* says so, ends the command and its descendants,
	and exits 125. If it is stopped, it is continued, with a warning.

The reader stalls
	Neither the ticks nor the command are delayed. Past *--buffer*, readings
	and samples are left out, and past twice that, labels. The log records
	the gap; counters keep their totals. At the end *gpurec* waits for the
	reader, until a further signal.

The disk is full, or the reader leaves
	Recording stops, and the command goes on to its end. A failed write is
	reported at once; a closed pipe is not reported.

Ticks are missed
	They are skipped, and counted in the log.

# EXIT STATUS

With a command, its status, or 128 + _N_ if signal _N_ ended it, and:

*0*
	*-d* ended the command.

*125*
	*gpurec* itself failed, or was used wrongly.

*126*, *127*
	The command could not be run, or was not found.

With no command: *0* done, *1* failed, *2* wrong usage, *3* readings were left out
for a stalled reader.

# EXAMPLES

A minute of a running server, with a temperature:

	gpurec -p 4321 -d 60s -o server.gpr \\++
	-e default,file:/sys/class/thermal/thermal_zone0/temp

*gpurec*(7) has more.

# SEE ALSO

*gpurec*(7), *gpusummary*(1), *gpuresample*(1), *gpumark*(1), *gpubench*(1),
*gpurec-gpu*(7), *gpurec-cuda*(7), *gpurec-log*(5)
