gpureplay(1)

# NAME

gpureplay - pace, slice, merge, repack and repair logs

# SYNOPSIS

*gpureplay* [_OPTION_]... [_LOG_]...

*gpureplay* *--merge* [*--sync* _PHASE_] [_OPTION_]... _LOG_...

*gpureplay* *--follow* [_OPTION_]... _LOG_

# DESCRIPTION

*gpureplay* cuts a part out of a log, or merges logs. To summarize ten minutes of
a night:

```
gpureplay --start 01:02 --end 01:12 night.gpr | gpusummary
```

Its output is a log, so it never writes to a terminal.

With no option it repacks: a log that was recorded through a pipe becomes smaller,
and a damaged one becomes clean. It says where the damage was and how much time
was lost, keeps that as a warning in the run, and exits 3. No tool bridges the
lost stretch afterwards.

# OPTIONS

*--speed* _X_
	Send each reading when it is due, at _X_ times the recorded pace, so that
	a live pipeline can be tried on a saved log. Stamps do not change, and
	there is no wait between runs. Ctrl-C ends the log cleanly.

*--start* _TIME_, *--end* _TIME_
	Keep each run from one time until just before the other; see TIMES.

*--phase* _NAME_
	Keep the time in phases and ranges of this name, which may be a glob. Each
	visit becomes a run, with a tag *visit* that counts from 1 and its duration as
	the result *wall*. Ranges that overlap are one visit. Write "_NAME_ *(range)*"
	to take only ranges. In a merged run, that form is needed for the phases that
	became ranges.

*--run* _N_[*-*[_M_]][,...]
	Keep these runs. They count from 1 across all the logs.

*--where* _TEST_
	Keep the runs whose tag passes a test: _TAG_, one of *=*, *!=*, *<*, *<=*, *>*
	and *>=*, then a value, as in *variant=new* or *'rank<=1'*. Two numbers compare
	as numbers, and a glob equals what it matches. A run that lacks the tag
	passes only *!=*. If it is given more than once, all must pass.

*-e*, *--streams* _GLOB_[,_GLOB_]...
	Keep these streams. Labels, results, samples and launches stay.

*--max-gap* _DURATION_
	At a cut, bridge nothing between readings further apart than this; see
	*gpurec*(7).

*-f*, *--follow*
	Keep reading one log while it is being recorded. It waits 3 s for the file to
	appear, and ends a second after the recorder has closed it, or on Ctrl-C. From
	another node it cannot see the recorder. It then ends after a finished run,
	or, for a log of *gpubench*(1), only on Ctrl-C.

*--merge*
	Make one run of all the runs; see MERGING.

*--sync* _PHASE_
	For *--merge* where the machines' clocks disagree: line the logs up at their
	first label of this name. A log that lacks it is placed by its wall clock,
	with a warning. *(start)* lines up the logs' starts.

*-o*, *--output* _FILE_; *-h*, *--help*, *--version*
	As in every tool; see *gpurec*(7).

A name, run or time that matches nothing is an error that says what there is.

# TIMES

[[ *As in*
:[ *Means*
|  90s, 2.5h
:  that long after each run's start
|  -10min
:  that long before each run's end
|  01:02, 23:05:30.5
:  that time of day
|  2026-12-24 01:02
:  that date and time, or midnight for a date alone

A date may also be written as 2026-12-24T01:02:00+01:00, 2026/12/24 or
20261224T010200. With no offset or *Z*, a time is in the local zone, which *TZ*
sets. Times on the clock need a run that has a wall clock, and follow it if it
was set during the run.

A time of day means one moment for all the input: its first occurrence, counting
from a minute before the first run starts. If both times are on the clock, *--end*
is found in that way, and *--start* is its last occurrence before that end. So
23:00 to 01:00 crosses midnight, and 21:00 to 23:00 keeps the first hour of a run
from 22:00. If a run holds that time on another day too, a warning says which was
taken.

A time before the end needs a finished file: not a pipe, *--follow* or *--merge*.

# SLICES

A slice by time or phase is a run whose time zero is the cut. Its wall-clock and
monotonic times stay true, and *gpudump --info* shows the cut as *slice.start_s*.
The phase and ranges that were under way begin again at zero. Results describe a
whole run, so they are left out.

The totals of slices add up to the total of the whole. Readings inside a slice
stay raw, and these are added or changed at its edges:

[[ *Kind*
:[ *At a cut*
|  level
:  an interpolated reading, unless the cut is in a gap
|  state
:  the state in force
|  counter
:  an interpolated reading, its second counter too
|  window mean
:  the mean of the window that is cut
|  amount
:  its share of the time; a count at an instant goes to one side

A missing reading may mark where the first mean or amount starts.

A launch counts in the slice that holds its call, with its whole duration. In any
other slice in which it waits or runs, it only keeps the GPU busy. Totals with no
start times are left out, as results are. A log does not say when launches were
lost, so each slice notes all of the run's losses.

For speed, streams that *-e* leaves out are not decoded, and nor are levels,
states and means outside a slice by time. Counters and amounts are always read
from the run's start. Every checksum is still checked, so damage anywhere gives
exit status 3.

On a pipe a slice goes out as the input comes, but waits while a counter is
silent, and lacks tags that are set after it has ended. If the run has launches,
the first slice's end and the later slices wait for the run's end.

# MERGING

Record each rank to a file of its own, then merge the files:

```
mpirun gpurec -o 'job.%r.gpr' -- ./app      # or srun
gpureplay --merge -o job.gpr job.*.gpr
```

Each run is placed by the wall clock at its start, and the merged run starts
with the earliest. *--run* and *--where* choose among the logs that go in; the
other options apply to the merged run.

*Names*
	Each log gets a name: *rank*_N_ if it has a rank of its own, else its host,
	else its file, else *run*_N_. That name is the prefix of its streams, devices,
	results and information, as in *rank3.gpu0.power*, and the tag *source* of its
	samples. A run's tag is kept if no log has another value for it.

*Labels*
	The first log with phases gives the phases. If the merged run outlasts it by
	over 100 ms, the rest is the phase *(end)*. The other logs' phases become
	ranges, on a track named after the log, and each log's launches belong to its
	own.

*Launches*
	Each log's devices have their own streams, such as *rank3.gpu0.busy*, which
	are missing outside that log's time.

*Shared machines*
	Logs that ran on one machine at one time hold the same GPU, CPU and
	memory streams. Each is kept once, under the first log's name, and the
	others fill in only the time that it does not cover. A GPU is known by its
	UUID or address, not its number, so ranks that each see their own GPU as
	*gpu0* keep theirs. Streams of the recorded processes are always kept.

# LIMITS

A run may have 65,536 ranges open at once. Merging and slicing need a temporary
file under *TMPDIR*, of about the output's size. A merge opens one log at a time.
It does not correct clocks that drift apart during a run.

# EXIT STATUS

0 done, 1 failed, 2 wrong usage, 3 the input is damaged, or holds records of a
later release, and the rest was written.

# EXAMPLES

Try a live pipeline on a saved log, ten times as fast:

```
gpureplay --speed 10 train.gpr | gpuresample -s 1s
```

Look at one phase of one variant:

```
gpureplay --where variant=new --phase train ab.gpr | gpusummary
```

Give an nvidia-smi trace the phases of a program that ran meanwhile:

```
gpureplay --merge smi.csv app.gpr | gpusummary
```

# SEE ALSO

*gpurec*(7), *gpurec*(1), *gpurec-log*(5), *gpusummary*(1), *gpuplot*(1)
