gpurec(7)

# NAME

gpurec - a guide to the tools that record first and analyze later

# DESCRIPTION

To record a command and see what the GPU did:

```
gpurec -- ./train | gpusummary
```

The tools talk through one kind of file, the log (*.gpr*), on disk or in a pipe.
Every tool that reads logs also reads the files that *gpuimport*(1) knows, such as
nvidia-smi's.

[[ *Tool*
:[ *What it does*
|  *gpurec*(1)
:  records the GPUs, the machine and a command
|  *gpubench*(1)
:  runs commands in interleaved rounds
|  *gpuimport*(1)
:  makes a log of another tool's file
|  *gpumark*(1), *libgpurec*(3)
:  label a recording; count events; Python
|  *gpuresample*(1)
:  CSV on a regular grid
|  *gpusummary*(1)
:  figures per run, phase and stream
|  *gpucompare*(1)
:  changes, with intervals and verdicts
|  *gpuplot*(1)
:  an SVG, or a chart in the terminal
|  *gpusymdiff*(1), *gpusymbolize*(1)
:  the kernels and functions that moved
|  *gpureplay*(1)
:  slices, merges, repairs and replays logs
|  *gpudump*(1)
:  raw text, JSON Lines, a Perfetto trace
|  *gpudrive*(1)
:  plays a key script

*gpurec-gpu*(7) describes the GPU streams, *gpurec-cuda*(7) the recording of kernels,
and *gpurec-log*(5) the format.

# GLOSSARY

run
	One recording, from its start to its end. A log holds one or more.

stream
	One thing that is measured over time, such as *gpu0.power*.

reading
	One raw value of a stream, with its time.

phase
	A named part of a run. It lasts until the next phase starts, so only one is
	in force at a time.

range
	A named span with its own begin and end. Ranges may nest and overlap.

label
	What a program sends to start a phase, or to begin or end a range.

visit
	One stay in a phase or range, such as one training step.

launch
	One kernel, copy or fill on a GPU.

sample
	One look at where the CPU was in the code.

result
	A number for a whole run, such as *wall*, its length.

tag
	A text attached to a run, such as *rank=3*.

variant
	One of the builds or settings that are compared. The first is the baseline.

workload
	One of the inputs on which each variant is run.

round
	One run of each variant, close together in time. Rounds are the repeats
	that a verdict needs. The ranks of one job are not repeats.

# 1. POWER AND LOAD ON A GRID, WITH PHASES

With no options, *gpurec* records every GPU that it may read, the CPUs, memory and
the command's processes. It needs no privilege. *--list* shows what can be
recorded here, and how to get what cannot.

```
$ gpurec --list
$ gpurec -I 10ms -- ./train | gpuresample -s 50ms > train.csv
```

Keep the log, and choose the grid or the picture afterwards:

```
$ gpurec -I 10ms -o train.gpr -- ./train
$ gpusummary train.gpr
$ gpuplot -o train.svg train.gpr
```

A script names its phases with *gpumark*(1), and a program with *libgpurec*(3).
With no recorder, labels do nothing. A GPU runs behind the program, so synchronize
with the device before each label, or the work's power lands in a later phase.

```
# steps.py
import gpurec

gpurec.phase("load")
data = list(range(300000))
gpurec.phase("train")
for step in range(3):
    with gpurec.range("forward"):
        gpurec.count("tokens", len(sorted(data, key=str)))
```

```
$ gpurec -- python3 steps.py | gpusummary -e tokens,proc.cpu
```

To get a count such as *tokens* from a pipe into *gpuresample*, name it in *-e*.
Give *gpusummary* the log and not the grid, whose cells are means already.

A trace that *nvidia-smi --query-gpu* or another monitor saved works in place of a
log, under the same stream names:

```
$ gpuresample -s 10s -m total -e gpu0.power smi.csv
```

# 2. EVENTS AROUND A PIECE OF CODE

*-e* takes perf's events. They are also read at each label, so a phase of 3 ms
gets its own counts.

```
$ gpurec -e task-clock,page-faults -- ./app | gpusummary
$ gpurec -e default,instructions,LLC-load-misses -- ./app |
    gpusummary --derive 'mpki=1000*{LLC-load-misses}/instructions'
```

A program can also count its own events, with no recorder. The call fails if an
event was counted for only part of the time:

```
/* count.c */
#include <gpurec.h>
#include <stdio.h>
#include <string.h>

static char pages[1000 * 4096];

static void touch(void *memory)
{
    memset(memory, 1, sizeof(pages));
}

int main(int argc, char **argv)
{
    struct gpurec_counters *c = gpurec_counters_open(argv[argc - 1], 0);
    struct gpurec_reading r;

    if (!c || gpurec_measure(c, touch, pages, &r, 1) < 0) {
        fprintf(stderr, "%s\\n", gpurec_error());
        return 1;
    }
    printf("%llu\\n", (unsigned long long)r.count);
    gpurec_counters_close(c);
    return 0;
}
```

```
$ cc count.c $(pkg-config --cflags --libs gpurec) -o count
$ ./count page-faults
```

Debian and Ubuntu forbid perf events and sampling to ordinary users until root
runs *sysctl kernel.perf_event_paranoid=2*.

# 3. IS BUILD B SLOWER THAN BUILD A?

*gpubench* interleaves the variants, so that a drift in the machine's speed
affects both alike. *gpucompare* compares them round by round.

```
$ gpubench -L size 1k,100k 'old/app {size}' 'new/app {size}' | gpucompare
```

Add *-e 'gpu\*.energy'* or perf events to compare those too. In CI, *--fail-above*
exits 4 if the new build is significantly slower, by more than the given
percentage:

```
$ gpubench -o ab.gpr old/app new/app
$ gpucompare --format markdown --fail-above 200 ab.gpr
```

# 4. WHICH FUNCTIONS MOVED?

Compile with *-g*, so that inlined functions are named too, and sample with *-F*:

```
$ gpubench -F 999 -o sampled.gpr old/app new/app
$ gpusymdiff sampled.gpr
$ gpudump --format folded sampled.gpr > stacks.txt
```

Folded stacks, *perf script* text and a program's own sample lines
(*[Tag] pc=0x4011d0 lod=3*) work too, one file for each run:

```
$ gpusymdiff --base-obj old/app --head-obj new/app --where 'lod<=8' \\
    old-r*.log --vs new-r*.log
```

# 5. WHICH GPU KERNELS MOVED?

Traces from PyTorch's profiler, Nsight Systems and rocprof work in place of a log,
with no GPU or vendor's tool. Two are installed: four training steps of a small GPT
on an H200, with PyTorch's fused GELU and with one written out by hand.

```
$ cp /usr/local/share/gpurec/pytorch-*.json.gz .
$ gpusummary pytorch-fused.json.gz
```

The GPU was *busy* for 65% of that run, and *starved* for 29%: it had nothing to
do, because the host was behind. Of the 47.7 ms of GPU time, 32.4 ms was
*launched* in the range *backward*. See which kernels those were, when the GPU
stood idle, and the whole timeline in Perfetto:

```
$ gpusummary -K --phase backward pytorch-fused.json.gz
$ gpuresample -s 5ms -e gpu0.busy,gpu0.starved pytorch-fused.json.gz
$ gpudump --format trace -o timeline.json pytorch-fused.json.gz
```

Now compare the two. *--per* gives each figure for one visit to a range, so the
traces need not be equally long:

```
$ gpusymdiff --per step pytorch-fused.json.gz pytorch-manual.json.gz
$ gpusymdiff --per step --by op pytorch-fused.json.gz pytorch-manual.json.gz
```

A step went from 11.93 to 17.1 ms of GPU time. Two GELU kernels are gone, which
saves 0.54 ms, and five elementwise kernels came, which cost 4.36 ms. Most of the
rest is additions. One run cannot tell a change from noise, so for verdicts give
five or more a side, with *--vs* between the sides.

With an NVIDIA GPU, *-K* records the kernels of any CUDA program, with no change to it.
*gpubench* then does the repeats:

```
gpurec -K -- python train.py | gpusummary
gpubench -K 'python old/train.py' 'python new/train.py' | gpusymdiff
```

# 6. A DESKTOP PROGRAM UNDER A FIXED WORKLOAD

*gpudrive* types the same keys at the same times in every run. The installed script
for a terminal types, floods, scrolls and rests, each as a phase. See what it
would do, without touching the keyboard:

```
$ gpudrive --backend print /usr/local/share/gpurec/terminal.keys
```

For each run, *gpubench* starts the program, and records while the driver types.
Keys go to whatever has the focus, so leave the machine alone for these two
minutes.

```
$ gpubench --lead-in 2s -o term.gpr \\
    --driver 'gpudrive /usr/local/share/gpurec/terminal.keys' \\
    --ready 'xdotool windowfocus --sync $(xdotool search --sync \\
             --onlyvisible --pid $GPUBENCH_PID)' \\
    -n jump 'xterm -j' -n smooth 'xterm +j'
$ gpucompare term.gpr
```

The verdict is on each GPU's *util*, or on *proc.cpu* where there is no GPU. For
verdicts on the phases too, raise *-r* from its 6 rounds. For a setting in a file,
add *--prepare 'cp {variant}.conf ...'*. On Wayland leave out *--ready*, and see
*gpudrive*(1) for access to */dev/uinput*.

# 7. A NIGHT ON MANY GPUS

On a terminal, the summary has a row for each GPU, and their total energy in kWh.
The picture names any GPU that behaves unlike the others. *--when* lists the times
at which a test was true:

```
$ gpusummary smi.csv
$ gpuplot -o night.svg smi.csv
$ gpusummary --when 'gpu*.util<10' smi.csv
```

Then cut out the time that matters, by the clock or from the end:

```
$ gpureplay --start 23:00:10 --end 23:00:40 smi.csv | gpusummary
$ gpureplay --start -10s smi.csv | gpuplot
```

# 8. ALWAYS ON

This unit records the machine and its GPUs each second, in a log for each hour,
and keeps a week of them. Save it as */etc/systemd/system/gpurec.service*, and run
*systemctl enable --now gpurec*. The percent sign is doubled for systemd, which has
a *%t* of its own.

```
[Unit]
Description=Record the GPUs and the machine

[Service]
LogsDirectory=gpurec
ExecStart=/usr/local/bin/gpurec -I 1s --rotate 1h --keep 168 \\
          -o /var/log/gpurec/%%t.gpr
Restart=on-failure
RestartSec=10

[Install]
WantedBy=multi-user.target
```

Each log opens alone, and the tools take several, as in *gpusummary
/var/log/gpurec/20261225T\*.gpr*.

# WHAT THE NUMBERS MEAN

A log holds raw readings. Every tool derives its figures by these rules, from the
stream's kind, which *gpudump --info* shows.

level: power, clock, memory
	A straight line from one reading to the next. The mean is the integral
	over the covered time, and the total is the integral: J for W, and
	otherwise _unit_\*s. A level that covers no time has the plain mean of
	its readings, and no total.

window mean: NVML's utilisation
	Each reading is the mean over the time before its stamp, and holds for all of
	that time.

counter: busy time, energy, events
	The total is its increase, and the mean its rate: % for seconds, W for J, and
	otherwise /s. A counter that comes with its own clock, such as busy ticks out
	of all ticks, is a share of that clock, kept within 0 to 100%. A multiplexed
	event is scaled by its time enabled over its time running, interval by
	interval.

	Its source says whether it may dip or wrap. A fall is taken as a wrap only if
	the increase would then be under a thousandth of the counter's range; or under
	half of the range, and at most four times the fastest rate so far. Any other
	fall is a reset.

	An interval is not counted if it holds a reset or a jump back up to about
	where the counter fell from, or if a GPU or a RAPL zone would have drawn over
	10 kW in it. So a false reading costs only the intervals on either side of it.
	Except for energy, a first reading that is too low cannot be told from a busy
	first interval.

amount: *perf stat -I* rows
	Spread over the time since the stamp before. The total is the sum of the
	readings. What *gpurec_count* adds stays at its own instant.

state: P-state, throttle reasons
	Held until the next reading, and never interpolated.

A value that could not be read is missing, never zero. A level is _bridged_
(interpolated) across it, unless the device was asleep or lost. Nothing is bridged
between runs, or between readings further apart than *--max-gap*, which by default
is ten of the stream's periods, and at least 100 ms. A counter's increase over
such a gap is known, so it still counts in totals and summaries, with a note.

## Launches

A launch _belongs_ to the phase in force when the host called it, so no device
sync is needed. It also belongs to the ranges that were open then, on the calling
thread or on the main thread of the same process. So what PyTorch's backward
thread launches is in the main thread's range *backward*. The main thread is the
one that began the process's first range. Where the time of the call is unknown,
the launch's start is used.

These streams are derived from launches, and are exact at any step:

[[ *Stream*
:[ *Mean; total*
:[ *Is*
|  gpuN.busy
:  %; s
:  any launch is running
|  gpuN.busy.compute
:  %; s
:  a kernel that is no collective is running
|  gpuN.busy.collective
:  %; s
:  a collective is running, and no other kernel
|  gpuN.busy.copy
:  %; s
:  only copies or fills are running
|  gpuN.starved
:  %; s
:  none is running or waiting; needs known calls
|  gpuN.launches
:  /s; a count
:  launches, at their calls
|  gpuN.launched
:  %; s
:  their durations, at their calls

The three parts add up to *busy*. A collective is known by its name, as those of
NCCL and RCCL are. *busy* and *starved* tell what the GPU did during a range.
*launches* and *launched* tell what was launched in it, even if that ran later, so
*launched* can pass 100%. If launches were lost, all of the run's figures say so;
after a loss of unknown size, *busy* and *starved* are missing until the next
launch. A source with no start times gives totals for each kernel, and no streams.

# WHAT ALL THE TOOLS SHARE

- With no file, or *-*, a tool reads standard input. A file that is not a log is
  read through *gpuimport*(1).
- Data goes to standard output, or to the file of *-o* (*--output*), which never
  overwrites an input. Messages go to standard error.
- *-h* (*--help*) sums up the options, and *--version* prints the version.
- Reports are tables on a terminal, in colour unless *NO_COLOR* is set, and
  otherwise CSV. New columns and keys come after the existing ones.
- Durations need units: *500us*, *10ms*, *2s*, *5min*, *1h*. Long options cannot be
  abbreviated.
- Raw values and whole totals print exactly, and derived values with nine digits.
  The locale never changes a number.
- CSV text that starts with *=*, *+*, *-* or *@* gets a *'* before it, so that no
  spreadsheet runs it, and bytes that are not UTF-8 become U+FFFD, unless
  *--verbatim* is given.
- A log that is still being recorded is read as far as it has come, with a note.
  Give the file's name: through a pipe, such a log looks damaged.
- The exit status is 0 done, 1 failed, 2 wrong usage, 3 partial (a damaged log, or
  something left out; the rest was delivered), 4 a *--fail-above* gate tripped.
  *gpurec* passes on its command's. A closed pipe ends a tool quietly.
- Memory does not grow with a log's length, unless a tool's page says so.
  Temporary files go under *TMPDIR*.

Flags, columns, exit statuses, the library's functions and the logs of one
release keep working in every later one.

# LIMITS

- *gpurec-gpu*(7) and *gpurec-cuda*(7) say which GPU sources have run on real
  hardware: only NVML's polled readings. Hardware events have run on an emulated
  Arm PMU, and hybrid CPUs only on made-up readings. *gpudrive* has run under X11
  and on uinput, but not with a Wayland compositor.
- A GPU figure is only as sharp as its sensor, however fast it is read; see
  *gpurec-gpu*(7). For the CPU time of a very short phase, record *task-clock*.
- Kernels are recorded only on NVIDIA GPUs. For AMD, import a trace.
- A run has at most 65,536 streams and 100,000 names of phases and ranges. Each
  tool's page has its own limits, and input past one is refused by name.

# SPEED

*make bench* measures each tool beside a peer in the same run, by CPU time unless
a row says otherwise, and fails if a target is missed. These figures are from a
two-core AMD EPYC virtual machine with no GPU and no PMU, under Debian 12 and
Linux 7.3. The peers are perf 6.1, DuckDB 1.5 on one thread, hyperfine 1.15,
llvm-symbolizer 14 and Python 3.11. The machine is shared, and a ratio can move by
a third from one run to the next.

[[ *Work*
:[ *Peer*
:[ *Ours, to the peer's*
|  a 1 ms tick of 8 software events
:  perf stat -I 1
:  0.66 (44 us); memory 0.24 (3 MB)
|  sampling stacks for 1 s at 10 kHz
:  perf record
:  0.37; memory 0.39
|  a label with a recorder
:  a group read and a send
:  0.71 (2 ns with no recorder)
|  size of two long nvidia-smi logs
:  the text under xz -9
:  0.33 and 0.43
|  10 M values to a linear 10 ms or 1 ms grid
:  DuckDB's fastest query, from Parquet
:  0.41 and 0.21, in 3 MB
|  their means at 10 ms, or a summary
:  that query at 10 ms
:  0.49 each
|  the linear grids from CSV
:  DuckDB from that CSV
:  0.37 and 0.30; through a pipe, 0.36 and 0.26
|  a plot of those values
:  gpuresample -s 10ms
:  1.6
|  their last second, cut from the log
:  a summary of all
:  0.08
|  a run of /bin/true
:  hyperfine -N
:  1.05
|  false alarms in 30 A/A trials under drift
:  hyperfine and Welch's test
:  1 against 15
|  5,000 bootstrap draws of 20 pairs
:  plain Python
:  0.02
|  naming 100,000 addresses
:  llvm-symbolizer
:  0.28; 99.99% agree
|  a diff of 1 M sample lines
:  Python around llvm-symbolizer
:  0.084, with one binary on both sides
|  a summary of a PyTorch trace of 500 MB
:  Python's json.load
:  0.22, in 33 MB
|  a summary with 1,000 ranges open at once
:  one with 25
:  2.7

Some rows miss their targets on this machine. Those against DuckDB on Parquet, whose
start-up is left out, should be 0.2 to 0.4. At 10 ms, libdeflate takes about 40% of our
time, and reading and writing the files 10%. At 1 ms, the files take 40%.
The 10 ms grids from CSV should be 0.33, the tick 0.6, a run of /bin/true 1, naming
addresses 0.25, and the diff 0.08.

Recording those 8 events takes 1.4 bytes a value. With no GPU, the default streams take
0.4% of a core; *gpurec-gpu*(7) has the cost with one. A label's begin and end cost the
program 0.2 us together. Most of sampling's cost is paid once, to read the Linux kernel's
symbols.

A launch of a real PyTorch trace takes 4.1 bytes of log, names aside. Of 10 M launches,
*gpusummary -K* takes 0.7 s, and a summary of their streams 8 s.

# THE SOURCE

The four tool folders include *common/* and never each other; a tool that needs
another's work runs it through a pipe. A tool is _folder_/_name_.c.

[[ *Folder*
:[ *Holds*
|  common/log
:  the log's writer and reader
|  common/value
:  what readings and launches mean over time: the rules above
|  common/run
:  open phases and ranges, a launch's ranges, replicates, tests of tags
|  common/kernel
:  kernels' names, demangled and shortened
|  common/perf, label
:  perf events, and the sending of labels, on libc alone
|  common/stats
:  estimates, intervals and corrections
|  common/base, cli, output
:  numbers, options, input, CSV, JSON and tables
|  common/packaging
:  the list of packages; the deb, the bundle and the wheel
|  record/session
:  the recording loop, and the command's process
|  record/recorder, bench
:  what only gpurec needs, and what only gpubench needs
|  record/source
:  the sources: a file each, and a row in table.c
|  record/import
:  the formats: a file each, and a row in formats.c
|  record/mp
:  the parser of #MP: lines
|  record/lib
:  libgpurec and the Python package
|  record/inject
:  what -K and --nvtx load into a program
|  record/gpu-check
:  the check for a machine with a GPU
|  replay/rewrite, dump, drive
:  gpureplay, gpudump and gpudrive
|  analyze/figures
:  each stream's figures by phase and range, and --derive
|  analyze/resample, summary, compare, plot
:  one tool each
|  symdiff/symbolize
:  names for addresses
|  symdiff/recording, runs
:  read the input, and choose its two sides
|  symdiff/profile, kernels
:  fill a table of weights, from samples and from launches
|  symdiff/diff
:  judges that table, and prints it
|  tests
:  unit (cmocka), tools (bats), compat, fuzz, bench, release, and stand-ins

The top of the Makefile lists its targets.
