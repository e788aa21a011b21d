gpubench(1)

# NAME

gpubench - run commands in interleaved rounds, and log each run

# SYNOPSIS

*gpubench* [_OPTION_]... _COMMAND_...

# DESCRIPTION

*gpubench* runs several commands in turn, many times, so that *gpucompare*(1) can
say which is faster:

```
gpubench old/app new/app | gpucompare
```

Each _COMMAND_ is a variant, and the first is the baseline. A round runs every
variant once. With _k_ variants, the order is shuffled every _k_ rounds and
rotated in between. So each takes each position equally often, and a drift in the
machine's speed affects all alike.

Each execution is one run of the log, tagged *variant*, *workload*, *round* and
*position* (both from 1) and *parameter.*_NAME_. Its results are *wall*, *cpu* and
*max_rss*, as in *gpurec*(1). It also has the command's labels, and what *-e*
records; without *-e* nothing is polled.

A run is saved as it ends, so Ctrl-C, a failure or a crash keeps all finished
runs. The log goes to standard output or to *-o*. On a terminal it is saved as
*gpubench-*_DATE_*-*_TIME_*.gpr*, and *gpucompare*'s report is shown.

Processes that a run leaves behind are ended after it. Those that a hook leaves
are ended when *gpubench* ends, even if it is killed. They get SIGTERM, and
SIGKILL a second later.

# COMMANDS AND WORKLOADS

A command is split into words as a shell would do it, and run directly. If any
needs a shell, for a pipe, a variable or a glob, then all run under */bin/sh*, so
that all pay for its start-up. A command's input is empty and its output is
discarded. It cannot read from the terminal.

Each combination of values from the *-L* lists is a workload, such as
*size=1k,mode=on*. With a single command, the first list gives the variants
instead. Workloads are measured one after the other.

*{*_NAME_*}* stands for a list's value, which stays one word whatever it holds;
*{*_NAME_*:raw}* puts it in as it is. *{variant}* is the variant's name, and in a hook
*{program}* is its command's first word. Other braces, and *${*_NAME_*}*, are left
alone.

*{iterations}* is set once for each workload, from trial runs of the first variant,
so that a run lasts about *--target-time*. It is then the same for all variants,
and at most 2,147,483,647.

# OPTIONS

*-r*, *--runs* _N_
	The number of rounds: 20 by default. Choose it beforehand, since
	stopping at the first significant result invites false alarms.

*-w*, *--warmup* _N_
	Rounds to run first, which must succeed but are not saved: 3 by default.

*-n*, *--command-name* _NAME_
	Name the next variant. By default it is named by its command, or by
	_NAME_=_VALUE_. Where a list gives the variants, one name with *{*_NAME_*}* in
	it names them all.

*-L*, *--parameter-list* _NAME_ _VALUE_[,_VALUE_]...
	A list of values for *{*_NAME_*}*. Write *\\,* for a comma in a value.

*--target-time* _DURATION_
	For *{iterations}*: 200 ms by default.

*--seed* _N_
	Seed the shuffle, to repeat an earlier order. Every log has the seed that was
	used.

*--cpu* _LIST_
	Pin the commands, but not the hooks, to CPUs such as *2* or *0-3,8*.

*--timeout* _DURATION_
	A run that takes longer is ended, and stops the benchmark, even with *-i*.

*-N*, *--no-shell*
	Run the commands directly, whatever characters they hold.

*--input* _FILE_
	The commands' standard input, opened anew for each run.

*--show-output*
	Show what the commands and hooks print; on standard error if the log is
	on standard output.

*--save-output*
	Keep the first MiB of what each run printed, as *stdout* and *stderr* in
	*gpudump --info*.

*--hash* _FILE_
	Put this file's SHA-256 in the log. It may be repeated.

*-e*, *--event*; *-I*, *--interval*; *-F*, *--frequency*; *-g*, *--call-graph*; *--scan*; *--tag*; *--root*
	As in *gpurec*(1), for each run.

*-K*, *--kernels*; *--nvtx*
	Keep each run's launches and NVTX ranges: see *gpurec-cuda*(7).
	*gpucompare*(1) then compares each range's GPU time, and *gpusymdiff*(1) the
	kernels.

*-o*, *--output* _FILE_
	Write the log here; *%h* and *%r* are as in *gpurec*(1). An existing file
	stays as it was until the first run is saved.

*-h*, *--help*, *--version*
	Show the help or the version.

## Hooks

Hooks run under */bin/sh*, are not measured, and must succeed. Give each once, or
once for each variant.

*-s*, *--setup* _COMMAND_
	Before a workload's rounds. It runs once for each different command that
	filling in its braces gives. All the variants' setups come before any run, so
	each must make files of its own.

*-p*, *--prepare* _COMMAND_; *-C*, *--conclude* _COMMAND_
	Before, and after, each run.

*-c*, *--cleanup* _COMMAND_
	After a workload's rounds, also if they failed or were interrupted.

*--check* _COMMAND_
	For each variant and workload, before the warm-ups. Without *--setup* and
	*--cleanup*, all checks come before all rounds. The first 64 KiB of its
	output are in the log, as *check*.

## The same work on both sides

A command that fails stops the benchmark, which names the variant and the
workload and shows the end of its standard error.

*-i*, *--ignore-failure*
	Go on after a non-zero exit status, which is in the log.

*--fail-on-stderr*
	A run also fails if it prints to its standard error.

*--same-output*
	Every run of a workload must print what its first run did, apart from the line
	of *--report*. A failure shows the first line that differs.

*--same-check*
	*--check* must print the same for all variants.

*--report*
	The last line that a command prints is a JSON object, whose numbers become
	results: *{"gpu": {"ms": 3}, "passes": [7]}* gives *gpu.ms* and *passes.0*.
	Two keys are special. *checksum*, of any type, must be written the same in
	every run of the workload. *seconds* is the time without start-up; it is then
	used to set *{iterations}*, and is the primary metric.

	A reported *wall*, *cpu* or *max_rss* gets the prefix *report.*, and NaN and
	infinities are left out. Within a workload, either all variants report or none
	does.

# PROGRAMS THAT DO NOT END

With *--driver* or *-d*, each _COMMAND_ is a program that stays, such as a terminal,
and a run is a window of time in its life:

. *--prepare* runs, and may write the variant's settings.
. The program starts, and *--lead-in* passes.
. *--ready* runs, and must succeed.
. Recording covers the driver's run, or the time of *-d*.
. The driver and then the program are ended, each with its process group and
  descendants, and *--conclude* runs.

If the program exits early, the run fails and the driver is ended at once. So the
program must not just ask a running server to open its window, as some terminals
do.

The defaults are then 6 rounds, no warm-up, and *-e default*. The primary metrics
are *gpu0.util*, *gpu1.util* and so on, since a setting can move the load from one
GPU to another. If no GPU is recorded, it is *proc.cpu*, or else the first stream.
Six rounds are the fewest that can make a primary metric significant. For a
verdict on a phase or an engine, run more.

The lead-in is in no figure: *wall* is the window's length, and there is no *cpu*
or *max_rss*. A phase that began before the window holds at its start. The
driver's own work counts in *cpu.\**, but not in *proc.\**. Streams are read at
ticks, so keep *-I* well below the length of a phase. *--timeout* counts from the
program's start. *-i* and *{iterations}* are refused.

*--driver* _COMMAND_
	A hook that operates the program, and may label the run as *gpumark*(1) does.
	Recording begins as _COMMAND_ starts. But if _COMMAND_ names *gpudrive*(1),
	recording waits for the first step of its script, so that *gpudrive*'s wait
	for its device is not measured. That does not work through *sudo* or *ssh*. If
	a script of your own calls *gpudrive*, the wait is measured.

*-d*, *--duration* _DURATION_
	Measure for this long, with no driver.

*--lead-in* _DURATION_
	Let the program settle for this long: 0 by default.

*--ready* _COMMAND_
	A hook that can wait for the program's window and focus it. This and the
	driver find the process that was started in *GPUBENCH_PID*. What they leave
	running is ended.

# PROVENANCE

Besides what *gpurec*(1) stores, *gpudump --info* shows for each run the
benchmark's *arguments*, *seed*, *start* and *load_before*; the *end* and
*load_after* as of that run; the CPU's *governor*; the *program* with its
*program.sha256*; and *iterations*. The environment is never stored.

# LIMITS

There may be 100,000 pairs of variant and workload. A report may have 1 MiB,
4,096 numbers and 32 levels. What a run prints is kept under *TMPDIR* until the
next run. If an option needs that text and the folder is full before or after
the run, the benchmark fails.

# EXIT STATUS

*0* done, *1* a command, a hook or a check failed, *2* wrong usage. After SIGINT,
SIGTERM or SIGHUP it cleans up, and ends by that signal. If a device driver, a
file or a pipe then blocks it for 5 s, it ends without *--cleanup*. Commands are
started by a helper process named *keeper*. If that is killed, they are ended, and
the benchmark fails even with *--ignore-failure*.

# EXAMPLES

The energy of three settings of one program:

	gpubench -e 'gpu\*.energy' -L batch 8,16,32 './infer {batch}'

A kernel that times itself and proves that it did the same work:

	gpubench --report './old {iterations}' './new {iterations}'

*gpurec*(7) has examples with workloads, *-F*, *-K* and *--driver*.

# SEE ALSO

*gpucompare*(1), *gpudrive*(1), *gpusymdiff*(1), *gpurec*(1), *gpurec*(7), *hyperfine*(1)
